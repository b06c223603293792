#pragma once

// Sampling, as it suits a GPU.

#include "cuda/sampling/thread_lanes.cuh"
#include "sampling/sampling-inl.hpp"

namespace kcf::gpu {

/// `sample_by_taps` for an upright patch whose rows are shared evenly among whole warps, in up to
/// 32 steps. A thread keeps its column's taps, and each lane works out the row's for one step.
template <PixelFormat kFormat>
KCF_INLINE void sample_upright(const PatchTaps& taps, int first_row, int height, Pixel* patch) {
  const int rows_at_once = kTeamSize / taps.width;
  const int x = thread_index() % taps.width;
  const int top = thread_index() / taps.width;
  const Taps columns = taps.columns(counting(x), 0);
  const Taps own = taps.rows(0, counting(first_row + top + lane_index() * rows_at_once));
#pragma unroll 2
  for (int step = 0, y = top; y < height; ++step, y += rows_at_once) {
    const auto of_step = [&](int value) { return __shfl_sync(kWholeWarp, value, step); };
    const Taps rows{of_step(own.first), of_step(own.second), of_step(own.weight)};
    patch[y * taps.width + x] = interpolated<kFormat>(taps.image, columns, rows);
  }
}

/// Samples `rows` rows of a patch from `first_row`.
KCF_INLINE void sample_rows(const ImageView& image, const Placement& at, Grid grid, int first_row,
                            int rows, Pixel* patch) {
  const PatchTaps taps(image, at, grid);
  const bool upright = taps.is_upright() && taps.width % kWarp == 0 &&
                       kTeamSize % taps.width == 0 && rows * taps.width <= kWarp * kTeamSize;
  with_format(image.format, [&](auto format) {
    using enum PixelFormat;
    constexpr PixelFormat kFormat = decltype(format)::value;
    // Each loop lengthens the build, so only the usual formats have both.
    if constexpr (kFormat == bgr8 || kFormat == rgb8 || kFormat == nv12) {
      if (upright) return sample_upright<kFormat>(taps, first_row, rows, patch);
    }
    sample_by_taps<kFormat>(taps, first_row, rows, patch);
  });
}

KCF_INLINE void sample_patch(const ImageView& image, const Placement& at, Grid grid, Pixel* patch) {
  sample_rows(image, at, grid, 0, grid.height * kCell, patch);
}

}  // namespace kcf::gpu
