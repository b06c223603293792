#pragma once

#include "sampling/geometry.hpp"

namespace kcf {

/// Resamples the part of `image` at `at` into `patch`, which has the pixels of `grid`. It works on
/// this thread, with the best instructions that the processor has.
void sample_on_cpu(const ImageView& image, const Placement& at, Grid grid, Pixel* patch);

}  // namespace kcf
