#pragma once

// The vocabulary of the tracking kernels, for the GPU: a team is a block, a subgroup is a warp, and
// a thread has one lane. sampling/vector_lanes-inl.hpp says what each name means. The file
// that includes this first defines KCF_TEAM_SIZE, the threads of its blocks.

#include <algorithm>
#include <cstdint>

#include "core/lanes-inl.hpp"
#include "cuda/core/warp.hpp"

#define KCF_LAMBDA
#define KCF_UNROLL_SOME _Pragma("unroll 10")

namespace kcf::gpu {

using Floats = float;
using Ints = std::int32_t;
constexpr int kLanes = 1;
constexpr int kTeamSize = KCF_TEAM_SIZE;
constexpr int kWarps = kTeamSize / kWarp;

KCF_INLINE int thread_index() { return static_cast<int>(threadIdx.x); }
KCF_INLINE int lane_index() { return static_cast<int>(threadIdx.x % kWarp); }
KCF_INLINE int warp_index() { return static_cast<int>(threadIdx.x / kWarp); }

KCF_INLINE float Abs(float v) { return fabsf(v); }
KCF_INLINE float Neg(float v) { return -v; }
KCF_INLINE float Min(float a, float b) { return fminf(a, b); }
KCF_INLINE float Max(float a, float b) { return fmaxf(a, b); }
KCF_INLINE int Min(int a, int b) { return min(a, b); }
KCF_INLINE int Max(int a, int b) { return max(a, b); }
KCF_INLINE float MulAdd(float a, float b, float c) { return fmaf(a, b, c); }
KCF_INLINE float Sqrt(float v) { return sqrtf(v); }
KCF_INLINE float IfThenElse(bool condition, float yes, float no) { return condition ? yes : no; }
template <int kBits>
KCF_INLINE int ShiftLeft(int v) {
  return v << kBits;
}
template <int kBits>
KCF_INLINE int ShiftRight(int v) {
  return v >> kBits;
}

KCF_INLINE float all(float value) { return value; }
KCF_INLINE int all(int value) { return value; }
KCF_INLINE float counting(int first) { return static_cast<float>(first); }
KCF_INLINE float to_float(int v) { return static_cast<float>(v); }
// Conversions run at a quarter of the rate of additions. Adding 2^23 leaves a number's whole part
// in the low bits of the float.
constexpr float kWholeBias = 0x1p23F;
constexpr int kWholeBiasBits = 0x4B000000;
KCF_INLINE int truncated(float v) {
  return __float_as_int(__fadd_rz(v, kWholeBias)) - kWholeBiasBits;
}
KCF_INLINE float whole_part(float v) { return __fadd_rz(v, kWholeBias) - kWholeBias; }
template <int kIndex>
KCF_INLINE float byte_value(int v) {
  return __int_as_float(__byte_perm(v, kWholeBiasBits, 0x7440 + kIndex)) - kWholeBias;
}
KCF_INLINE int bits_of(float v) { return __float_as_int(v); }
KCF_INLINE float from_bits(int v) { return __int_as_float(v); }
KCF_INLINE float inverse_sqrt(float v) { return rsqrtf(v); }
KCF_INLINE float exponential(float v) { return expf(v); }
KCF_INLINE float cos_pi(float v) { return cospif(v); }
KCF_INLINE float lane_max(float v) { return v; }
KCF_INLINE float lane_sum(float v) { return v; }

KCF_INLINE int even_bytes(int v) { return v & 0x00FF00FF; }
KCF_INLINE int odd_bytes(int v) { return static_cast<int>(__byte_perm(v, 0, 0x4341)); }

/// Both columns of a channel go down as the halves of a word, and one dot product takes them
/// across.
KCF_INLINE int mix_taps(const int (&left)[2], const int (&right)[2], int down, int across) {
  const auto share = static_cast<unsigned>(down);
  const auto shares = static_cast<unsigned>(across * 0xFFFF + 256);  // 256 - across, and across
  unsigned columns[3];
  KCF_UNROLL
  for (int c = 0; c < 3; ++c) {
    const auto halves = [&](int row) {
      return (left[row] >> 8 * c & 0xFFU) + (right[row] >> 8 * c & 0xFFU) * 0x10000;
    };
    columns[c] = halves(0) * (256U - share) + (halves(1) * share + 0x00800080U);
  }
  const unsigned two = __byte_perm(columns[0], columns[1], 0x7531);
  const unsigned first = __dp2a_lo(shares, two, 128U);
  const unsigned second = __dp2a_hi(shares, two, 128U);
  const unsigned third = __dp2a_lo(shares, __byte_perm(columns[2], 0, 0x4431), 128U);
  return static_cast<int>(__byte_perm(__byte_perm(first, second, 0x2251), third, 0x2510));
}

template <typename T>
KCF_INLINE T load(const T* from, int /*count*/ = 1) {
  return *from;
}

template <typename T>
KCF_INLINE void store(T v, T* to, int /*count*/ = 1) {
  *to = v;
}

KCF_INLINE void load_fours(const std::int32_t* from, int /*count*/, Ints (&parts)[4]) {
  const int4 four = *reinterpret_cast<const int4*>(from);
  parts[0] = four.x;
  parts[1] = four.y;
  parts[2] = four.z;
  parts[3] = four.w;
}

KCF_INLINE void load_pairs(const float* from, int /*count*/, float& first, float& second) {
  const float2 pair = *reinterpret_cast<const float2*>(from);
  first = pair.x;
  second = pair.y;
}

KCF_INLINE void store_pairs(float first, float second, float* to, int /*count*/) {
  *reinterpret_cast<float2*>(to) = make_float2(first, second);
}

template <typename T>
KCF_INLINE T gather(const T* table, int index) {
  return table[index];
}

template <int kBytes>
KCF_INLINE int gather_bytes(const std::uint8_t* data, int offset, int /*size*/) {
  const std::uint8_t* at = data + static_cast<unsigned>(offset);
  int bytes = 0;
  // The fourth byte of a pixel is alpha, which nothing uses.
  KCF_UNROLL
  for (int i = 0; i < std::min(kBytes, 3); ++i) bytes |= __ldg(at + i) << (8 * i);
  return bytes;
}

KCF_INLINE void gather_byte_pairs(const std::uint8_t* data, int offset, float& first,
                                  float& second) {
  first = __int_as_float(kWholeBiasBits | data[offset]) - kWholeBias;
  second = __int_as_float(kWholeBiasBits | data[offset + 1]) - kWholeBias;
}

template <typename Body>
KCF_INLINE void for_each(int size, const Body& body) {
  for (int i = thread_index(); i < size; i += kTeamSize) body(i);
}

template <typename Body>
KCF_INLINE void for_lanes(int size, const Body& body) {
  for_each(size, [&](int i) { body(i, 1); });
}

template <typename Body>
KCF_INLINE void for_lanes(int width, int height, const Body& body) {
  if (kTeamSize % width == 0) {
    // A thread keeps its column, so what depends on that alone leaves the loop.
    const int x = static_cast<int>(threadIdx.x % width);
    for (int y = static_cast<int>(threadIdx.x / width); y < height; y += kTeamSize / width)
      body(x, y, 1);
  } else {
    for_each(width * height, [&](unsigned i) { body(i % width, i / width, 1); });
  }
}

KCF_INLINE void team_sync() { __syncthreads(); }
KCF_INLINE bool is_leader() { return threadIdx.x == 0; }
KCF_INLINE bool is_subgroup_leader() { return lane_index() == 0; }

KCF_INLINE float warp_sum(float v) {
  KCF_UNROLL
  for (int step = kWarp / 2; step > 0; step /= 2) v += __shfl_xor_sync(kWholeWarp, v, step);
  return v;
}

/// The shared memory of all calls of `team_sums`.
struct SumsMemory {
  static constexpr int kMost = 8;
  float partial[kMost][kWarps];
  float total[kMost];
};

KCF_INLINE SumsMemory& sums_memory() {
  __shared__ SumsMemory memory;
  return memory;
}

template <int N>
KCF_INLINE void team_sums(float (&values)[N]) {
  static_assert(N <= SumsMemory::kMost && N <= kWarps);
  auto& [partial, total] = sums_memory();
  KCF_UNROLL
  for (int k = 0; k < N; ++k) {
    const float sum = warp_sum(values[k]);
    if (is_subgroup_leader()) partial[k][warp_index()] = sum;
  }
  __syncthreads();
  if (warp_index() < N) {
    const float sum = warp_sum(lane_index() < kWarps ? partial[warp_index()][lane_index()] : 0);
    if (is_subgroup_leader()) total[warp_index()] = sum;
  }
  __syncthreads();
  KCF_UNROLL
  for (int k = 0; k < N; ++k) values[k] = total[k];
}

KCF_INLINE void warp_best(float& value, int& index) {
  KCF_UNROLL
  for (int step = kWarp / 2; step > 0; step /= 2) {
    const float other = __shfl_xor_sync(kWholeWarp, value, step);
    const int other_index = __shfl_xor_sync(kWholeWarp, index, step);
    if (other > value || (other == value && other_index < index)) {
      value = other;
      index = other_index;
    }
  }
}

KCF_INLINE void team_best(float& value, int& index) {
  __shared__ float values[kWarps];
  __shared__ int indices[kWarps];
  warp_best(value, index);
  if (is_subgroup_leader()) {
    values[warp_index()] = value;
    indices[warp_index()] = index;
  }
  __syncthreads();
  value = values[lane_index() % kWarps];
  index = indices[lane_index() % kWarps];
  warp_best(value, index);
  __syncthreads();
}

KCF_INLINE void team_count(std::int32_t* counters, int index) {
  if (index >= 0) atomicAdd(counters + index, 1);
}

template <typename Body>
KCF_INLINE void for_subgroups(int size, const Body& body) {
  for (int i = warp_index(); i < size; i += kWarps) body(i);
}

template <typename Body>
KCF_INLINE void subgroup_lanes(int size, const Body& body) {
  KCF_UNROLL
  for (int i = 0; i < size; i += kWarp) body(i + lane_index());
}

KCF_INLINE void store_subgroup_sum(float v, float* to) {
  v = warp_sum(v);
  if (is_subgroup_leader()) *to = v;
}

}  // namespace kcf::gpu
