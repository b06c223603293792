#pragma once

#include <cstddef>
#include <vector>

#include "cuda/core/runtime.hpp"
#include "cuda/network/layers.hpp"

namespace kcf::gpu::network {

/// A model's weights in device memory.
struct Weights {
  explicit Weights(const Model& model);

  std::vector<BlockLayers> backbone;
  HeadLayers head{};
  Buffer<std::byte> storage;
};

}  // namespace kcf::gpu::network
