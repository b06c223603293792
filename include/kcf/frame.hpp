#pragma once

#include <cstddef>
#include <opencv2/core/mat.hpp>

#include "kcf/export.hpp"
#include "kcf/stream.hpp"

namespace kcf {

/// How a frame stores its pixels. Alpha is ignored.
enum class PixelFormat {
  gray8,
  gray16,  ///< Host byte order. Any range within 0..65535 will do: each frame's is measured.
  bgr8,
  rgb8,
  bgra8,
  rgba8,
  nv12  ///< A luma plane and a half-size plane of U, V pairs; BT.601, limited range.
};

/// The enumerator's name.
KCF_API const char* to_string(PixelFormat format);

/// A view of one image in host or device memory. It owns nothing: the pixels must stay valid and
/// unchanged until the call that reads them has finished.
class KCF_API Frame {
 public:
  /// The longest side that a frame may have, in pixels.
  static constexpr int kMaxSide = 16384;

  /// Views `image`, which may be a region of a larger one.
  /// @throws InvalidArgument if it is empty, or not CV_8UC1, CV_16UC1, CV_8UC3 (BGR) or CV_8UC4
  /// (BGRA).
  Frame(const cv::Mat& image);

  /// Views host memory whose rows start `pitch` bytes apart. With `nv12`, the chroma plane follows
  /// the luma plane at the same pitch.
  /// @throws InvalidArgument for a null pointer, a size outside 1..kMaxSide or too short a pitch.
  static Frame on_host(const void* pixels, cv::Size size, std::size_t pitch, PixelFormat format);

  /// Views NV12 planes in host memory.
  static Frame on_host(const void* luma, std::size_t luma_pitch, const void* chroma,
                       std::size_t chroma_pitch, cv::Size size);

  /// Views device memory. It is read only after the work already queued on `stream`.
  static Frame on_device(const void* pixels, cv::Size size, std::size_t pitch, PixelFormat format,
                         Stream stream = nullptr);

  /// Views NV12 planes in device memory.
  static Frame on_device(const void* luma, std::size_t luma_pitch, const void* chroma,
                         std::size_t chroma_pitch, cv::Size size, Stream stream = nullptr);

  cv::Size size() const { return size_; }
  PixelFormat format() const { return format_; }
  bool is_on_device() const { return on_device_; }
  Stream stream() const { return stream_; }

  /// The first pixel, and the bytes from one row to the next. For NV12, those of the luma plane.
  const void* data() const { return data_; }
  std::size_t pitch() const { return pitch_; }

  /// NV12's chroma plane; null for other formats.
  const void* chroma() const { return chroma_; }
  std::size_t chroma_pitch() const { return chroma_pitch_; }

 private:
  Frame(const void* data, std::size_t pitch, const void* chroma, std::size_t chroma_pitch,
        cv::Size size, PixelFormat format);

  const void* data_;
  std::size_t pitch_;
  const void* chroma_;
  std::size_t chroma_pitch_;
  cv::Size size_;
  PixelFormat format_;
  bool on_device_ = false;
  Stream stream_ = nullptr;
};

}  // namespace kcf
