// The fused kernel on the grid of `standard`, with KCF alone.

#define KCF_TEAM_SIZE kSmallThreads

#include "cuda/engine/fused/kernel.cuh"

namespace kcf::gpu {

FusedKernel small_fused_kernel() { return describe_kernel<kSmallSide>(); }

}  // namespace kcf::gpu
