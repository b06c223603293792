#pragma once

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <utility>

#include "kcf/frame.hpp"

namespace kcf {

/// What a `Picture` owns: a decoded frame, which may be in any format and memory. Any thread may
/// call it.
class Pixels {
 public:
  virtual ~Pixels() = default;

  /// As the decoder left them, wherever a `Frame` can view that.
  virtual Frame frame() const = 0;

  /// The GPU that `frame` is on, if any, and the same pixels on the host.
  virtual std::optional<int> gpu() const { return std::nullopt; }
  virtual Frame on_host() const { return frame(); }

  /// As CV_8UC1, CV_16UC1 or CV_8UC3 (BGR). This may cost a conversion.
  virtual cv::Mat image() const = 0;
};

class ImagePixels : public Pixels {
 public:
  explicit ImagePixels(cv::Mat image) : image_(std::move(image)) {}

  Frame frame() const override { return image_; }
  cv::Mat image() const override { return image_; }

 private:
  cv::Mat image_;
};

/// `frame` for work on `gpu`, or else on the CPU. A picture on any other GPU is fetched.
inline Frame reachable(const Frame& frame, std::optional<int> gpu) {
  const Pixels* owner = frame.owner();
  return owner != nullptr && frame.is_on_device() && owner->gpu() != gpu ? owner->on_host() : frame;
}

/// In the CUDA module: `Picture::device_image` for a frame on the GPU `device`.
extern "C" KCF_API void kcf_cuda_to_bgr(const Frame& frame, int device,
                                        std::shared_ptr<std::uint8_t>& image);

}  // namespace kcf
