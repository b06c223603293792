// Measures the levels of a 16-bit frame. It is compiled without fast mathematics, so that its one
// division rounds as the CPU's does.

#include "cuda/core/runtime.hpp"
#include "cuda/engine/kernels.hpp"

namespace kcf::gpu {
namespace {

/// Each thread of a block holds one point.
struct BlockLevelPoints {
  template <typename Test>
  __device__ int count(const Test& test) const {
    return __syncthreads_count(test(own));
  }

  template <typename Term>
  __device__ int sum(const Term& term) const {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    atomicAdd(&total, term(own));
    __syncthreads();
    return total;
  }

  LevelPoint own;
};

// One block.
__global__ void __launch_bounds__(kLevelPoints) find_levels(ImageView image, Levels* levels) {
  const LevelPoint own = level_point(image.planes[0], image.pitches[0], image.right + 1,
                                     image.bottom + 1, static_cast<int>(threadIdx.x));
  const Levels found = levels_from(BlockLevelPoints{own}, image.format);
  if (threadIdx.x == 0) *levels = found;
}

}  // namespace

void launch_levels(const ImageView& image, Levels* levels, cudaStream_t stream) {
  find_levels<<<1, kLevelPoints, 0, stream>>>(image, levels);
  check(cudaGetLastError(), "measuring a frame's levels");
}

void load_levels() { load_kernel(find_levels); }

}  // namespace kcf::gpu
