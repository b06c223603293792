#pragma once

#include <algorithm>
#include <vector>

#include "cuda/core/runtime.hpp"

namespace kcf::gpu {

/// Hands out models from slabs, so that targets come and go without moving the others and seldom
/// wait for an allocation. Released models are reused; the slabs are freed with the pool.
class ModelPool {
 public:
  ModelPool(std::size_t floats, Memory memory) : floats_(floats), memory_(memory) {}

  /// Makes sure that so many models can be acquired.
  void reserve(std::size_t count) {
    if (count > free_.size()) grow(count - free_.size());
  }

  float* acquire() noexcept {
    float* model = free_.back();
    free_.pop_back();
    return model;
  }

  void release(float* model) noexcept { free_.push_back(model); }

 private:
  static constexpr std::size_t kMaxSlabFloats = std::size_t{8} << 20;

  void grow(std::size_t least) {
    const std::size_t count = std::max(std::min(models_, kMaxSlabFloats / floats_), least);
    // With room for every model, releasing cannot fail.
    free_.reserve(models_ + count);
    float* slab = slabs_.emplace_back(count * floats_, memory_).data();
    for (std::size_t i = count; i-- > 0;) free_.push_back(slab + i * floats_);
    models_ += count;
  }

  std::size_t floats_;
  Memory memory_;
  std::size_t models_ = 0;
  std::vector<Buffer<float>> slabs_;
  std::vector<float*> free_;
};

}  // namespace kcf::gpu
