#pragma once

#include <array>
#include <cstddef>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "kcf/export.hpp"
#include "kcf/stream.hpp"

namespace kcf {

/// How a frame stores its pixels. Alpha is ignored. YUV is read as BT.601 with limited range.
enum class PixelFormat {
  gray8,
  gray16,  ///< Host byte order. Any range within 0..65535 will do: each frame's is measured.
  bgr8,
  rgb8,
  bgra8,
  rgba8,
  nv12,        ///< A luma plane and a half-size plane of U, V pairs.
  i420,        ///< A luma plane, and half-size planes of U and of V.
  yuyv,        ///< One plane, with Y, U, Y, V for each two pixels.
  p010,        ///< As `nv12`, with each value in the high 10 of 16 bits in host byte order.
  rgb8_planar  ///< A plane each of red, green and blue.
};

/// The enumerator's name.
KCF_API const char* to_string(PixelFormat format);

class Pixels;

/// A view of one image in host or device memory. It owns nothing: the pixels must stay valid and
/// unchanged until the call that reads them has finished.
class KCF_API Frame {
 public:
  /// The longest side that a frame may have, in pixels.
  static constexpr int kMaxSide = 16384;

  /// The first byte of a plane, and the bytes from one of its rows to the next.
  struct Plane {
    const void* data = nullptr;
    std::size_t pitch = 0;
  };

  /// In the order that `PixelFormat` gives. Those that a format does not have are ignored.
  using Planes = std::array<Plane, 3>;

  /// No pixels at all. Only `mot::Tracker` takes it, and then follows boxes alone.
  Frame() = default;

  /// Views `image`, which may be a region of a larger one.
  /// @throws InvalidArgument if it is empty, or not CV_8UC1, CV_16UC1, CV_8UC3 (BGR) or CV_8UC4
  /// (BGRA).
  Frame(const cv::Mat& image);

  /// Views host memory whose rows start `pitch` bytes apart. Further planes follow the first at the
  /// same pitch, or with `i420` at half of it.
  /// @throws InvalidArgument for a null pointer, a size outside 1..kMaxSide or too short a pitch.
  static Frame on_host(const void* pixels, cv::Size size, std::size_t pitch, PixelFormat format);

  /// Views planes that lie anywhere in host memory.
  static Frame on_host(const Planes& planes, cv::Size size, PixelFormat format);

  /// Views NV12 planes in host memory.
  static Frame on_host(const void* luma, std::size_t luma_pitch, const void* chroma,
                       std::size_t chroma_pitch, cv::Size size);

  /// Views device memory. It is read only after the work already queued on `stream`.
  static Frame on_device(const void* pixels, cv::Size size, std::size_t pitch, PixelFormat format,
                         Stream stream = nullptr);

  /// Views planes that lie anywhere in device memory.
  static Frame on_device(const Planes& planes, cv::Size size, PixelFormat format,
                         Stream stream = nullptr);

  /// Views NV12 planes in device memory.
  static Frame on_device(const void* luma, std::size_t luma_pitch, const void* chroma,
                         std::size_t chroma_pitch, cv::Size size, Stream stream = nullptr);

  bool empty() const { return size_.empty(); }
  cv::Size size() const { return size_; }
  PixelFormat format() const { return format_; }
  bool is_on_device() const { return on_device_; }
  Stream stream() const { return stream_; }

  /// Those that the format does not have are null.
  const Planes& planes() const { return planes_; }

  /// The first plane.
  const void* data() const { return planes_[0].data; }
  std::size_t pitch() const { return planes_[0].pitch; }

  /// Only the frame of a `Picture` has these: its time in seconds, and what owns its pixels.
  std::optional<double> time() const { return time_; }
  const Pixels* owner() const { return owner_; }

 private:
  friend class Picture;

  Frame(const Planes& planes, cv::Size size, PixelFormat format);

  Planes planes_;
  cv::Size size_;
  PixelFormat format_ = PixelFormat::gray8;
  bool on_device_ = false;
  Stream stream_ = nullptr;
  std::optional<double> time_;
  const Pixels* owner_ = nullptr;
};

}  // namespace kcf
