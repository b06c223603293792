// The fused kernel on the grid of `accurate` and `hybrid`, with either filter and the network.

#define KCF_TEAM_SIZE kLargeThreads

#include "cuda/engine/fused/kernel.cuh"

namespace kcf::gpu {

FusedKernel large_fused_kernel() {
  FusedKernel kernel = describe_kernel<kLargeSide>();
  kernel.spilling = fused_kernel<kLargeSide, true>;
  return kernel;
}

}  // namespace kcf::gpu
