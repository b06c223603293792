#pragma once

// Sampling, as it suits a GPU.

#include "cuda/sampling/thread_lanes.cuh"
#include "sampling/sampling-inl.hpp"

namespace kcf::gpu {

/// Samples `rows` rows of a patch from `first_row`.
KCF_INLINE void sample_rows(const ImageView& image, const Placement& at, Grid grid, int first_row,
                            int rows, Pixel* patch) {
  const PatchTaps taps(image, at, grid);
  with_format(image.format, [&](auto format) {
    sample_by_taps<decltype(format)::value>(taps, first_row, rows, patch);
  });
}

KCF_INLINE void sample_patch(const ImageView& image, const Placement& at, Grid grid, Pixel* patch) {
  sample_rows(image, at, grid, 0, grid.height * kCell, patch);
}

}  // namespace kcf::gpu
