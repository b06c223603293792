#include "kcf/frame.hpp"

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

}  // namespace

const char* to_string(PixelFormat format) { return name_of(format, kPixelFormatNames); }

Frame::Frame(const void* data, std::size_t pitch, const void* chroma, std::size_t chroma_pitch,
             cv::Size size, PixelFormat format)
    : data_(data),
      pitch_(pitch),
      chroma_(chroma),
      chroma_pitch_(chroma_pitch),
      size_(size),
      format_(format) {
  require(static_cast<std::size_t>(format) < kPixelFormatNames.size(), "unknown pixel format ",
          static_cast<int>(format));
  require(size.width > 0 && size.height > 0 && size.width <= kMaxSide && size.height <= kMaxSide,
          "a frame's sides must be in 1..", kMaxSide, ", got ", size.width, "x", size.height);
  check_plane("pixels", data, pitch, size.width * pixel_bytes(format), size.height);
  if (format == PixelFormat::nv12) {
    check_plane("chroma", chroma, chroma_pitch, (size.width + 1) / 2 * 2, (size.height + 1) / 2);
  }
}

Frame::Frame(const cv::Mat& image)
    : Frame(on_host(image.data, {image.cols, image.rows}, image.step[0], format_of(image))) {}

Frame Frame::on_host(const void* pixels, cv::Size size, std::size_t pitch, PixelFormat format) {
  if (format != PixelFormat::nv12 || pixels == nullptr) {
    return {pixels, pitch, nullptr, 0, size, format};
  }
  return on_host(pixels, pitch, static_cast<const char*>(pixels) + pitch * size.height, pitch,
                 size);
}

Frame Frame::on_host(const void* luma, std::size_t luma_pitch, const void* chroma,
                     std::size_t chroma_pitch, cv::Size size) {
  return {luma, luma_pitch, chroma, chroma_pitch, size, PixelFormat::nv12};
}

Frame Frame::on_device(const void* pixels, cv::Size size, std::size_t pitch, PixelFormat format,
                       Stream stream) {
  Frame frame = on_host(pixels, size, pitch, format);
  frame.on_device_ = true;
  frame.stream_ = stream;
  return frame;
}

Frame Frame::on_device(const void* luma, std::size_t luma_pitch, const void* chroma,
                       std::size_t chroma_pitch, cv::Size size, Stream stream) {
  Frame frame = on_host(luma, luma_pitch, chroma, chroma_pitch, size);
  frame.on_device_ = true;
  frame.stream_ = stream;
  return frame;
}

}  // namespace kcf
