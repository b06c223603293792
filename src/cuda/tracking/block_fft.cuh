#pragma once

// Transforms of 32x32 planes in shared memory, in place and in the layout of `Fft`.
//
// Two real planes go through one complex transform, on two warps. A lane takes a line; one warp
// makes its even frequencies and the other its odd ones, which keeps a thread within 64 registers.
// Every thread of the block must make each call.

#include "cuda/tracking/thread_lanes.cuh"
#include "fft/butterflies-inl.hpp"

namespace kcf::gpu {

constexpr int kSide = 32;
constexpr int kHalfSide = kSide / 2;
constexpr int kBinColumns = kHalfSide + 1;

/// The floats that a plane or its spectrum takes.
constexpr int kPlaneFloats = 2 * kBinColumns * kSide;

/// The frequencies 2k + parity of a line.
struct HalfLine {
  float re[kHalfSide];
  float im[kHalfSide];
};

KCF_INLINE int parity() { return warp_index() % 2; }

/// One step of decimation in frequency, then a transform of half the length.
template <typename Read>
KCF_INLINE void transform_line(const Read& read, HalfLine& line) {
  const float sign = parity() == 0 ? 1 : -1;
  KCF_UNROLL
  for (int n = 0; n < kHalfSide; ++n) {
    const float2 early = read(n);
    const float2 late = read(n + kHalfSide);
    line.re[n] = fmaf(sign, late.x, early.x);
    line.im[n] = fmaf(sign, late.y, early.y);
  }
  if (parity() == 1) {
    [&]<int... kN>(std::integer_sequence<int, kN...>) {
      (butterflies::rotate<kN, kSide>(line.re[kN], line.im[kN]), ...);
    }
    (std::make_integer_sequence<int, kHalfSide>());
  }
  dft(line.re, line.im);
}

/// Transforms the lines that `read(n)` gives for each lane, then across the lanes, through two
/// planes' room at `room`. On return `room` is free to take `line`, where the lane stands for the
/// first frequency.
template <typename Read>
KCF_INLINE void transform_square(bool active, const Read& read, float* room, HalfLine& line) {
  // The odd pitch spreads both rows and columns over all banks.
  constexpr int kPitch = kSide + 1;
  auto* square = reinterpret_cast<float2*>(room);
  if (active) transform_line(read, line);
  __syncthreads();
  if (active) {
    KCF_UNROLL
    for (int k = 0; k < kHalfSide; ++k) {
      square[(2 * k + parity()) * kPitch + lane_index()] = make_float2(line.re[k], line.im[k]);
    }
  }
  __syncthreads();
  if (active) transform_line([&](int n) { return square[lane_index() * kPitch + n]; }, line);
  __syncthreads();
}

/// Replaces `kPlanes` real planes by their spectra. An odd number needs the room of one more.
template <int kPlanes>
KCF_INLINE void forward_planes(float* planes) {
  static_assert(kPlanes <= kWarps);
  const bool active = warp_index() < kPlanes + kPlanes % 2;
  const bool paired = kPlanes % 2 == 0 || (warp_index() | 1) < kPlanes;
  float* pair = planes + (active ? warp_index() / 2 * 2 * kPlaneFloats : 0);
  HalfLine line{};
  transform_square(
      active,
      [&](int y) {
        const float* at = pair + y * kSide + lane_index();
        return make_float2(*at, kPlanes > 1 && paired ? at[kPlaneFloats] : 0);
      },
      pair, line);
  if (active) {
    float2* row = reinterpret_cast<float2*>(pair) + lane_index() * kBinColumns + parity();
    KCF_UNROLL
    for (int k = 0; k <= kHalfSide / 2; ++k) {
      if (2 * k + parity() > kHalfSide) continue;
      if constexpr (kPlanes == 1) {
        row[2 * k] = make_float2(line.re[k], line.im[k]);
      } else {
        // The two spectra are the parts that are even and odd under (u, v) -> (-u, -v).
        const auto mirrored = [&](const float(&part)[kHalfSide]) {
          const float own =
              parity() == 0 ? part[(kHalfSide - k) % kHalfSide] : part[kHalfSide - 1 - k];
          return __shfl_sync(kWholeWarp, own, (kSide - lane_index()) % kSide);
        };
        const float re = mirrored(line.re);
        const float im = mirrored(line.im);
        row[2 * k] = make_float2(0.5F * (line.re[k] + re), 0.5F * (line.im[k] - im));
        row[2 * k + kPlaneFloats / 2] =
            make_float2(0.5F * (line.im[k] + im), 0.5F * (re - line.re[k]));
      }
    }
  }
  __syncthreads();
}

/// Undoes `forward_planes<1>`, as the forward transform of the conjugate.
KCF_INLINE void inverse_of_plane(float* plane) {
  const bool active = warp_index() < 2;
  const auto* spectrum = reinterpret_cast<const float2*>(plane);
  HalfLine line{};
  transform_square(
      active,
      [&](int u) {
        if (u > kHalfSide)
          return spectrum[(kSide - lane_index()) % kSide * kBinColumns + kSide - u];
        const float2 bin = spectrum[lane_index() * kBinColumns + u];
        return make_float2(bin.x, -bin.y);
      },
      plane, line);
  if (active) {
    KCF_UNROLL
    for (int k = 0; k < kHalfSide; ++k) {
      plane[(2 * k + parity()) * kSide + lane_index()] = line.re[k] * (1.0F / (kSide * kSide));
    }
  }
  __syncthreads();
}

}  // namespace kcf::gpu
