#pragma once

#include <memory>
#include <optional>
#include <span>

#include "detect/gpu_stages.hpp"
#include "kcf/detector.hpp"

namespace kcf::detect {

/// Turns frames into one tensor. Each is resized where it is, and only the result is moved.
class Preprocessor {
 public:
  /// `device` is the GPU of the frames and the tensors that are on one.
  explicit Preprocessor(int device) : device_(device) {}

  /// A tensor with room for `batch` pictures, of which the first are `frames`. All `boxes` have one
  /// size. Its memory is used again once nothing else holds it.
  Tensor run(std::span<const Frame> frames, std::span<const Letterbox> boxes, int batch,
             bool is_half, bool on_gpu);

  /// It is opened on first use.
  GpuStages& gpu();

 private:
  struct Room {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
  };

  char* reserve(bool on_gpu, std::size_t bytes);

  int device_;
  std::unique_ptr<GpuStages> gpu_;
  Room rooms_[2];  ///< On the host and on the GPU.
};

}  // namespace kcf::detect
