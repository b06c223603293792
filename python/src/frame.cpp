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
    "a frame must be an array of uint8 with shape (h, w) for grey, (h, w, 3) for BGR or (h, w, 4) "
    "for BGRA, or of uint16 with shape (h, w)";
constexpr const char* kFormattedFrames =
    "a Frame's array must fit its format: uint8 with shape (h, w) for gray8, (h, w, 3) for bgr8 "
    "and rgb8, (h, w, 4) for bgra8 and rgba8 and (h * 3 / 2, w) for nv12, or uint16 with shape "
    "(h, w) for gray16";

PixelFormat default_format(const Rows& rows) {
  if (rows.holds<std::uint16_t>()) return PixelFormat::gray16;
  if (rows.channels() == 3) return PixelFormat::bgr8;
  return rows.channels() == 4 ? PixelFormat::bgra8 : PixelFormat::gray8;
}

Frame view(const Rows& rows, PixelFormat format) {
  const bool wide = format == PixelFormat::gray16;
  if (!(wide ? rows.holds<std::uint16_t>() : rows.holds<std::uint8_t>())) rows.refuse_type();
  if (rows.channels() != (wide ? 1 : pixel_bytes(format))) rows.refuse_shape();
  cv::Size size(rows.columns(), rows.rows());
  if (size.empty()) rows.refuse_shape();
  if (format == PixelFormat::nv12) {
    if (size.height % 3 != 0 || size.width % 2 != 0) rows.refuse_shape();
    size.height = size.height / 3 * 2;
  }
  return rows.is_on_device() ? Frame::on_device(rows.data(), size, rows.pitch(), format)
                             : Frame::on_host(rows.data(), size, rows.pitch(), format);
}

}  // namespace

Borrowed borrow_frame(nb::handle object, int device) {
  const Formatted* formatted =
      nb::isinstance<Formatted>(object) ? nb::cast<Formatted*>(object) : nullptr;
  Rows rows = formatted ? Rows(formatted->array, kFormattedFrames) : Rows(object, kFrames);
  require(!rows.is_on_device() || rows.device() == device, "the frame is on GPU ", rows.device(),
          ", but the tracker has device=", device);
  const Frame frame = view(rows, formatted ? formatted->format : default_format(rows));
  return {std::move(rows), frame};
}

void bind_frame(nb::module_& module) {
  nb::class_<Formatted>(module, "Frame",
                        "An array with its pixel format. A bare array is grey, BGR or BGRA.")
      .def(
          "__init__",
          [](Formatted* self, const ArrayLike& array, std::string_view format) {
            new (self)
                Formatted{array, parse_name<PixelFormat>(format, kPixelFormatNames, "format")};
          },
          "array"_a, "format"_a,
          R"(`format` is "gray8", "gray16", "bgr8", "rgb8", "bgra8", "rgba8" or "nv12".)");
}

}  // namespace kcf::python
