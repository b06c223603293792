#pragma once

#include "kcf/stream.hpp"

// The passes around cuFFT. Each is queued on `stream`, and `count` is at most 2^30.

namespace kcf::gpu {

/// Multiplies the planes in `real`, `count` values in all, by a window of `area` values.
void multiply_by_window(const float* real, const float* window, int area, float* product, int count,
                        Stream stream);

/// Makes `count` real values complex, as (real, imaginary) pairs, and back.
void to_complex(const float* real, float* pairs, int count, Stream stream);
void to_real(const float* pairs, float* real, int count, Stream stream);

}  // namespace kcf::gpu
