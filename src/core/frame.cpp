#include "kcf/frame.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <opencv2/core/check.hpp>

#include "core/pixel_format.hpp"
#include "core/text.hpp"

namespace kcf {
namespace {

PixelFormat format_of(const cv::Mat& image) {
  require(!image.empty(), "the frame is empty");
  require(image.dims == 2, "a frame must have 2 dimensions, got ", image.dims);
  if (image.type() == CV_8UC1) return PixelFormat::gray8;
  if (image.type() == CV_16UC1) return PixelFormat::gray16;
  if (image.type() == CV_8UC3) return PixelFormat::bgr8;
  if (image.type() == CV_8UC4) return PixelFormat::bgra8;
  throw InvalidArgument(
      text("a frame must be CV_8UC1 or CV_16UC1 (grey), CV_8UC3 (BGR) or CV_8UC4 (BGRA), got ",
           cv::typeToString(image.type())));
}

void check_plane(const char* name, const void* data, std::size_t pitch, int row_bytes, int rows) {
  require(data != nullptr, "the pointer to the frame's ", name, " is null");
  require(pitch >= static_cast<std::size_t>(row_bytes), "the pitch of the frame's ", name, " is ",
          pitch, " bytes, but a row has ", row_bytes);
  // Kernels address pixels with 32-bit offsets.
  require(pitch <= static_cast<std::size_t>(std::numeric_limits<std::int32_t>::max() / rows),
          "the frame's ", name, " must span less than 2 GiB, got ", rows, " rows of ", pitch,
          " bytes");
}

/// The planes of a frame that is one block of memory.
Frame::Planes planes_from(const void* pixels, int height, std::size_t pitch, PixelFormat format) {
  Frame::Planes planes{{{pixels, pitch}}};
  for (int i = 1; i < plane_count(format) && pixels != nullptr; ++i) {
    const auto [before, before_pitch] = planes[i - 1];
    const int rows = plane_shape(format, i - 1).rows(std::clamp(height, 0, Frame::kMaxSide));
    planes[i] = {static_cast<const char*>(before) + before_pitch * rows,
                 format == PixelFormat::i420 ? (pitch + 1) / 2 : pitch};
  }
  return planes;
}

}  // namespace

const char* to_string(PixelFormat format) { return name_of(format, kPixelFormatNames); }

Frame::Frame(const Planes& planes, cv::Size size, PixelFormat format)
    : size_(size), format_(format) {
  require(static_cast<std::size_t>(format) < kPixelFormatNames.size(), "unknown pixel format ",
          static_cast<int>(format));
  require(size.width > 0 && size.height > 0 && size.width <= kMaxSide && size.height <= kMaxSide,
          "a frame's sides must be in 1..", kMaxSide, ", got ", size.width, "x", size.height);
  const std::array names{"pixels", is_yuv(format) ? "chroma" : "second plane", "third plane"};
  for (int i = 0; i < plane_count(format); ++i) {
    const PlaneShape shape = plane_shape(format, i);
    check_plane(names[i], planes[i].data, planes[i].pitch, shape.row_bytes(size.width),
                shape.rows(size.height));
    planes_[i] = planes[i];
  }
}

Frame::Frame(const cv::Mat& image)
    : Frame(on_host(image.data, {image.cols, image.rows}, image.step[0], format_of(image))) {}

Frame Frame::on_host(const void* pixels, cv::Size size, std::size_t pitch, PixelFormat format) {
  return {planes_from(pixels, size.height, pitch, format), size, format};
}

Frame Frame::on_host(const Planes& planes, cv::Size size, PixelFormat format) {
  return {planes, size, format};
}

Frame Frame::on_host(const void* luma, std::size_t luma_pitch, const void* chroma,
                     std::size_t chroma_pitch, cv::Size size) {
  return {{{{luma, luma_pitch}, {chroma, chroma_pitch}}}, size, PixelFormat::nv12};
}

Frame Frame::on_device(const void* pixels, cv::Size size, std::size_t pitch, PixelFormat format,
                       Stream stream) {
  return on_device(planes_from(pixels, size.height, pitch, format), size, format, stream);
}

Frame Frame::on_device(const Planes& planes, cv::Size size, PixelFormat format, Stream stream) {
  Frame frame(planes, size, format);
  frame.on_device_ = true;
  frame.stream_ = stream;
  return frame;
}

Frame Frame::on_device(const void* luma, std::size_t luma_pitch, const void* chroma,
                       std::size_t chroma_pitch, cv::Size size, Stream stream) {
  return on_device({{{luma, luma_pitch}, {chroma, chroma_pitch}}}, size, PixelFormat::nv12, stream);
}

}  // namespace kcf
