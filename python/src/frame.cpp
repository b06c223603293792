#include "frame.hpp"

#include <nanobind/stl/string_view.h>

#include "bindings.hpp"
#include "core/pixel_format.hpp"
#include "core/text.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;

/// Python's `Frame`: an array with its pixel format.
struct Formatted {
  nb::object array;
  PixelFormat format;
};

constexpr const char* kFrames =
    "a frame must be an array of uint8 with shape (h, w) for grey, (h, w, 3) for BGR, (h, w, 4) "
    "for BGRA or (3, h, w) for RGB, or of uint16 with shape (h, w)";
constexpr const char* kFormattedFrames =
    "a Frame's array must fit its format: uint8 with shape (h, w) for gray8, (h, w, 2) for yuyv, "
    "(h, w, 3) or (3, h, w) for bgr8 and rgb8, (h, w, 4) for bgra8 and rgba8, (3, h, w) for "
    "rgb8_planar and "
    "(h * 3 / 2, w) for nv12 and i420, or uint16 with shape (h, w) for gray16 and (h * 3 / 2, w) "
    "for p010. With YUV, w is even; with i420, rows have no gap";

PixelFormat default_format(const Rows& rows) {
  if (rows.holds<std::uint16_t>()) return PixelFormat::gray16;
  if (rows.has_channels_first()) return PixelFormat::rgb8_planar;
  if (rows.channels() == 3) return PixelFormat::bgr8;
  return rows.channels() == 4 ? PixelFormat::bgra8 : PixelFormat::gray8;
}

// Decoders give (3, h, w) tensors that are permuted views of packed pixels.
Frame host_view_of_channels(const Rows& rows, cv::Size size, bool blue_first) {
  if (!rows.has_channels_first()) rows.refuse_shape();
  const std::int64_t step = rows.channel_step();
  const std::size_t pitch = rows.pitch();
  if (step == 1) {
    return Frame::on_host(rows.data(), size, pitch,
                          blue_first ? PixelFormat::bgr8 : PixelFormat::rgb8);
  }
  const char* green = static_cast<const char*>(rows.data()) + step;
  const std::int64_t to_blue = blue_first ? -step : step;
  return Frame::on_host({{{green - to_blue, pitch}, {green, pitch}, {green + to_blue, pitch}}},
                        size, PixelFormat::rgb8_planar);
}

Rows::ChannelsFirst channels_first(PixelFormat format) {
  using enum Rows::ChannelsFirst;
  if (format == PixelFormat::rgb8_planar) return yes;
  return format == PixelFormat::rgb8 || format == PixelFormat::bgr8 ? by_shape : no;
}

/// Checks the array and finds its planes, without reading them.
Frame host_view(const Rows& rows, PixelFormat format) {
  const bool wide = has_levels(format);
  if (!(wide ? rows.holds<std::uint16_t>() : rows.holds<std::uint8_t>())) rows.refuse_type();
  cv::Size size(rows.columns(), rows.rows());
  if (size.empty() || (is_yuv(format) && size.width % 2 != 0)) rows.refuse_shape();
  if (format == PixelFormat::rgb8_planar || rows.has_channels_first()) {
    return host_view_of_channels(rows, size, format == PixelFormat::bgr8);
  }
  if (rows.channels() != (wide ? 1 : pixel_bytes(format))) rows.refuse_shape();
  if (plane_count(format) > 1) {
    // Two rows of I420's chroma share a row of the array, so no gap could be told from a pitch.
    const bool has_gap = rows.pitch() != static_cast<std::size_t>(size.width);
    if (size.height % 3 != 0 || (format == PixelFormat::i420 && has_gap)) rows.refuse_shape();
    size.height = size.height / 3 * 2;
  }
  if (rows.has_reversed_channels()) {
    format = format == PixelFormat::bgr8 ? PixelFormat::rgb8 : PixelFormat::bgr8;
  }
  return Frame::on_host(rows.data(), size, rows.pitch(), format);
}

}  // namespace

Borrowed borrow_frame(nb::handle object, int device) {
  if (nb::isinstance<HeldPicture>(object)) {
    const Picture& picture = nb::cast<const HeldPicture&>(object).picture;
    return {picture, picture};
  }
  const Formatted* formatted =
      nb::isinstance<Formatted>(object) ? nb::cast<Formatted*>(object) : nullptr;
  Rows rows = formatted
                  ? Rows(formatted->array, kFormattedFrames, channels_first(formatted->format))
                  : Rows(object, kFrames, Rows::ChannelsFirst::by_shape);
  require(!rows.is_on_device() || rows.device() == device || rows.device() == Rows::kUnknownDevice,
          "the frame is on GPU ", rows.device(), ", but the tracker has device=", device);
  Frame frame = host_view(rows, formatted ? formatted->format : default_format(rows));
  if (rows.is_on_device()) {
    frame = Frame::on_device(frame.planes(), frame.size(), frame.format(),
                             static_cast<Stream>(rows.stream()));
  }
  return {std::move(rows), frame};
}

void bind_frame(nb::module_& module) {
  nb::class_<Formatted>(
      module, "Frame",
      "An array with its pixel format. A bare array is grey, BGR, BGRA, or (3, h, w) RGB.")
      .def(
          "__init__",
          [](Formatted* self, const ArrayLike& array, std::string_view format) {
            new (self)
                Formatted{array, parse_name<PixelFormat>(format, kPixelFormatNames, "format")};
          },
          "array"_a, "format"_a,
          R"(`format` is "gray8", "gray16", "bgr8", "rgb8", "bgra8", "rgba8", "nv12", "i420", )"
          R"("yuyv", "p010" or "rgb8_planar".)");
}

}  // namespace kcf::python
