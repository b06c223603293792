#pragma once

// The histograms of gradients, as they suit a GPU.

#include "cuda/sampling/pixels.cuh"
#include "engine/kernels/features/nearest_direction-inl.hpp"

namespace kcf::gpu {

/// Sums the 8x8 pixels that reach cell (x, y) into its 18 bins, which are `stride` apart in shared
/// memory. Each cell has one thread, so there are no atomics and the sums repeat exactly.
KCF_INLINE void bin_cell(const std::int32_t* gradients, Grid grid, int x, int y, float* bins,
                         int stride) {
  KCF_UNROLL
  for (int bin = 0; bin < kOrientations; ++bin) bins[bin * stride] = 0;
#pragma unroll 2
  for (int j = 0; j < 2 * kCell; ++j) {
    const int row = y * kCell - 2 + j;
    if (row < 0 || row >= grid.height * kCell) continue;
    const std::int32_t* own = gradients + (row * grid.width + x) * kCell;
    const int2 none = make_int2(0, 0);
    const int2 left = x > 0 ? *reinterpret_cast<const int2*>(own - 2) : none;
    const int4 middle = *reinterpret_cast<const int4*>(own);
    const int2 right = x < grid.width - 1 ? *reinterpret_cast<const int2*>(own + kCell) : none;
    const int pixels[] = {left.x, left.y, middle.x, middle.y, middle.z, middle.w, right.x, right.y};
    KCF_UNROLL
    for (int i = 0; i < 2 * kCell; ++i) {
      bins[(pixels[i] & kOrientationMask) * stride] +=
          from_bits(pixels[i]) * (cell_weight(i) * cell_weight(j));
    }
  }
}

KCF_INLINE void bin_gradients(const std::int32_t* gradients, Grid grid, float* histograms,
                              int stride) {
  __shared__ float bins[kOrientations][kTeamSize];
  for_lanes(grid.width, grid.height, [&](int x, int y, int) {
    bin_cell(gradients, grid, x, y, &bins[0][threadIdx.x], kTeamSize);
    KCF_UNROLL
    for (int bin = 0; bin < kOrientations; ++bin) {
      histograms[bin * stride + y * grid.width + x] = bins[bin][threadIdx.x];
    }
  });
}

}  // namespace kcf::gpu
