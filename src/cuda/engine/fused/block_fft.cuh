#pragma once

// Transforms of square planes by a block, in place and in the layout of `Fft`.
//
// Two neighbouring columns go through one complex transform, and then the rows of no negative
// frequency. Two threads take a line: one makes its even frequencies and the other its odd ones,
// which keeps a thread within 56 registers. Every thread of the block must make each call.

#include "cuda/sampling/thread_lanes.cuh"
#include "fft/butterflies-inl.hpp"

namespace kcf::gpu {

template <int kSide>
class BlockFft {
 public:
  static constexpr int kHalf = kSide / 2;
  static constexpr int kBinColumns = kHalf + 1;

  /// The floats that a plane or its spectrum takes.
  static constexpr int kPlaneFloats = 2 * kBinColumns * kSide;

  /// Between the passes a plane has rows of this many complex numbers. The odd pitch spreads both
  /// rows and columns over all banks.
  static constexpr int kPitch = kSide + 1;

  /// The floats that a transform overwrites, for each of its planes.
  static constexpr int kRoomFloats = 2 * kBinColumns * kPitch;

  static constexpr int kMostPlanes = kTeamSize / (2 * kBinColumns);

  template <int kPlanes>
  static KCF_INLINE void forward(float* planes) {
    auto* const pairs = reinterpret_cast<float2*>(planes);
    HalfLine line{};
    const Share<kPlanes, kHalf> columns;
    if (columns.active) {
      const float2* top = pairs + columns.plane * kPlanePairs + columns.line;
      line = transform(columns.odd, [&](int y) { return top[y * kHalf]; });
    }
    __syncthreads();
    if (columns.active) {
      float2* top = pairs + (columns.plane * kBinColumns + columns.odd) * kPitch + columns.line;
      KCF_UNROLL
      for (int k = 0; k <= kHalf / 2; ++k) {
        if (2 * k + columns.odd > kHalf) continue;
        float2 left{line.re[k], line.im[k]};
        float2 right = columns.odd ? line.at(kHalf - 1 - k) : line.at((kHalf - k) % kHalf);
        untangle(left.x, left.y, right.x, right.y);
        top[2 * k * kPitch] = left;
        top[2 * k * kPitch + kHalf] = right;
      }
    }
    __syncthreads();

    const Share<kPlanes, kBinColumns> rows;
    if (rows.active) {
      const float2* row = pairs + (rows.plane * kBinColumns + rows.line) * kPitch;
      line = transform(rows.odd, [&](int x) { return row[x % 2 * kHalf + x / 2]; });
    }
    __syncthreads();
    if (rows.active) {
      // Bin (-u, -v) is the conjugate of bin (u, v).
      float2* own = pairs + rows.plane * kPlanePairs + rows.line * kBinColumns;
      float2* opposite = own + (kSide - 2 * rows.line) * kBinColumns;
      const bool has_opposite = rows.line > 0 && rows.line < kHalf;
      KCF_UNROLL
      for (int k = 0; k < kHalf; ++k) {
        const int u = 2 * k + rows.odd;
        if (u <= kHalf) own[u] = line.at(k);
        if (has_opposite && (u >= kHalf || u == 0))
          opposite[u == 0 ? 0 : kSide - u] = conjugate(line.at(k));
      }
    }
    __syncthreads();
  }

  /// Undoes `forward`, as the conjugate of the forward transform of the conjugate.
  template <int kPlanes>
  static KCF_INLINE void inverse(float* planes) {
    auto* const pairs = reinterpret_cast<float2*>(planes);
    HalfLine line{};
    const Share<kPlanes, kBinColumns> rows;
    if (rows.active) {
      const float2* own = pairs + rows.plane * kPlanePairs + rows.line * kBinColumns;
      const float2* opposite = rows.line == 0 ? own : own + (kSide - 2 * rows.line) * kBinColumns;
      line = transform(rows.odd,
                       [&](int u) { return u <= kHalf ? conjugate(own[u]) : opposite[kSide - u]; });
    }
    __syncthreads();
    if (rows.active) {
      float2* row = pairs + (rows.plane * kBinColumns + rows.line) * kPitch + rows.odd * kHalf;
      KCF_UNROLL
      for (int k = 0; k < kHalf; ++k) row[k] = line.at(k);
    }
    __syncthreads();

    const Share<kPlanes, kHalf> columns;
    if (columns.active) {
      const float2* top = pairs + columns.plane * kBinColumns * kPitch + columns.line;
      line = transform(columns.odd, [&](int v) {
        const float2* at = top + (v <= kHalf ? v : kSide - v) * kPitch;
        float2 left = at[0];
        float2 right = at[kHalf];
        if (v % kHalf == 0) return float2{left.x, right.x};
        tangle(left.x, left.y, right.x, right.y);
        return v < kHalf ? left : right;
      });
    }
    __syncthreads();
    if (columns.active) {
      constexpr float kScale = 1.0F / (kSide * kSide);
      float2* top = pairs + columns.plane * kPlanePairs + columns.odd * kHalf + columns.line;
      KCF_UNROLL
      for (int k = 0; k < kHalf; ++k) top[k * kSide] = {line.re[k] * kScale, line.im[k] * kScale};
    }
    __syncthreads();
  }

 private:
  static constexpr int kPlanePairs = kPlaneFloats / 2;

  /// The frequencies 2k + odd of a line.
  struct HalfLine {
    KCF_INLINE float2 at(int k) const { return {re[k], im[k]}; }

    float re[kHalf];
    float im[kHalf];
  };

  /// A thread's share of a pass over `kLines` lines of each plane.
  template <int kPlanes, int kLines>
  struct Share {
    static_assert(kPlanes <= kMostPlanes);
    static constexpr int kCount = kPlanes * kLines;

    /// Where there are threads enough, no warp has both even and odd ones.
    static constexpr int kPadded = std::min((kCount + kWarp - 1) / kWarp * kWarp, kTeamSize / 2);

    int odd = thread_index() >= kPadded ? 1 : 0;
    unsigned index = threadIdx.x - odd * kPadded;
    bool active = index < kCount;
    int plane = kPlanes == 1 ? 0 : static_cast<int>(index / kLines);
    int line = static_cast<int>(index) - plane * kLines;
  };

  static KCF_INLINE float2 conjugate(float2 v) { return {v.x, -v.y}; }

  /// One step of decimation in frequency, then a transform of half the length.
  template <typename Read>
  static KCF_INLINE HalfLine transform(int odd, const Read& read) {
    HalfLine line;
    const float sign = odd ? -1 : 1;
    KCF_UNROLL
    for (int n = 0; n < kHalf; ++n) {
      const float2 early = read(n);
      const float2 late = read(n + kHalf);
      line.re[n] = fmaf(sign, late.x, early.x);
      line.im[n] = fmaf(sign, late.y, early.y);
    }
    if (odd) {
      [&]<int... kN>(std::integer_sequence<int, kN...>) {
        (butterflies::rotate<kN, kSide>(line.re[kN], line.im[kN]), ...);
      }
      (std::make_integer_sequence<int, kHalf>());
    }
    dft(line.re, line.im);
    return line;
  }
};

}  // namespace kcf::gpu
