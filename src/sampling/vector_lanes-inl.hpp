// The vocabulary of the tracking kernels, for the CPU. The kernels are written for a team that
// works on one target: here one thread with vectors, and on the GPU a block of threads with one
// lane each (cuda/sampling/thread_lanes.cuh defines the same names).
#if defined(KCF_SAMPLING_VECTOR_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_SAMPLING_VECTOR_LANES_INL
#undef KCF_SAMPLING_VECTOR_LANES_INL
#else
#define KCF_SAMPLING_VECTOR_LANES_INL
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/lanes-inl.hpp"
#include "sampling/geometry.hpp"

#ifndef __CUDACC__

#include <hwy/contrib/math/math-inl.h>

/// Follows the parameters of every lambda in a kernel.
#define KCF_LAMBDA HWY_ATTR KCF_ALWAYS_INLINE

/// Precedes a loop that waits on memory, so that a GPU thread has several loads in flight.
#define KCF_UNROLL_SOME

KCF_LANES_BEGIN

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::ScalableTag<std::int32_t>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(FloatTag()));

using hn::Abs;
using hn::IfThenElse;
using hn::Max;
using hn::Min;
using hn::MulAdd;
using hn::Neg;
using hn::ShiftLeft;
using hn::ShiftRight;
using hn::Sqrt;

KCF_INLINE Floats all(float value) { return hn::Set(FloatTag(), value); }
KCF_INLINE Ints all(int value) { return hn::Set(IntTag(), value); }
/// `first`, `first + 1`, ... in the lanes.
KCF_INLINE Floats counting(int first) { return hn::Iota(FloatTag(), 0) + all(1.0F * first); }
KCF_INLINE Floats to_float(Ints v) { return hn::ConvertTo(FloatTag(), v); }
/// These two are for values from 0 to 2^22. Adding 2^23 leaves a whole number in the low bits of
/// the float, which is cheaper than Highway's conversion with its check for overflow.
KCF_INLINE Floats whole_part(Floats v) { return hn::Floor(v); }
KCF_INLINE Ints truncated(Floats v) {
  return hn::BitCast(IntTag(), whole_part(v) + all(0x1p23F)) & all(0x7FFFFF);
}
template <int kIndex>
KCF_INLINE Floats byte_value(Ints v) {
  return to_float(ShiftRight<8 * kIndex>(v) & all(0xFF));
}
KCF_INLINE Ints bits_of(Floats v) { return hn::BitCast(IntTag(), v); }
KCF_INLINE Floats inverse_sqrt(Floats v) { return all(1.0F) / Sqrt(v); }
KCF_INLINE Floats exponential(Floats v) { return hn::Exp(FloatTag(), v); }
/// The cosine of pi times `v`.
KCF_INLINE Floats cos_pi(Floats v) { return hn::Cos(FloatTag(), v * all(kPi)); }
KCF_INLINE float lane_max(Floats v) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), v)); }
KCF_INLINE float lane_sum(Floats v) { return hn::GetLane(hn::SumOfLanes(FloatTag(), v)); }

/// `a * (256 - weight) + b * weight + 128` for both 16-bit halves of each lane, which hold bytes.
KCF_INLINE Ints mix_halves(Ints a, Ints b, Ints weight) {
#if HWY_TARGET == HWY_SCALAR
  const hn::RebindToUnsigned<IntTag> tag;
  const auto share = hn::BitCast(tag, weight);
#else
  const hn::Repartition<std::uint16_t, IntTag> tag;
  const auto share = hn::BitCast(tag, weight | ShiftLeft<16>(weight));
#endif
  // It may wrap on the way, but the result fits.
  const auto from = hn::BitCast(tag, a);
  return hn::BitCast(IntTag(), ShiftLeft<8>(from) + (hn::BitCast(tag, b) - from) * share +
                                   hn::BitCast(tag, all(0x00800080)));
}

/// Bytes 0 and 2 of each lane, as 16-bit halves.
KCF_INLINE Ints even_bytes(Ints v) { return v & all(0x00FF00FF); }
KCF_INLINE Ints odd_bytes(Ints v) { return even_bytes(ShiftRight<8>(v)); }

/// Mixes all four bytes of each lane.
KCF_INLINE Ints mix_bytes(Ints a, Ints b, Ints weight) {
  return odd_bytes(mix_halves(even_bytes(a), even_bytes(b), weight)) |
         (mix_halves(odd_bytes(a), odd_bytes(b), weight) & all(~0x00FF00FF));
}

/// Mixes the first three bytes of four taps: each column's upper and lower one by `down`, and then
/// the columns by `across`. Each step rounds.
KCF_INLINE Ints mix_taps(const Ints (&left)[2], const Ints (&right)[2], Ints down, Ints across) {
  return mix_bytes(mix_bytes(left[0], left[1], down), mix_bytes(right[0], right[1], down), across);
}

/// Fills `to` with `count` elements and then zeros.
template <typename T, int N>
HWY_NOINLINE const T* padded(const T* from, int count, T (&to)[N]) {
  std::fill(std::copy_n(from, std::min(count, N), to), to + N, T());
  return to;
}

/// Loads `count` elements, and zeros into the other lanes.
template <typename T>
KCF_INLINE auto load(const T* from, int count = kLanes) {
  T lanes[kLanes];
  if (HWY_UNLIKELY(count < kLanes)) from = padded(from, count, lanes);
  return hn::LoadU(hn::ScalableTag<T>(), from);
}

template <typename V, typename T>
HWY_NOINLINE void store_some(V v, T* to, int count) {
  T lanes[kLanes];
  hn::StoreU(v, hn::ScalableTag<T>(), lanes);
  std::copy_n(lanes, std::min(count, kLanes), to);
}

template <typename V, typename T>
KCF_INLINE void store(V v, T* to, int count = kLanes) {
  if (HWY_UNLIKELY(count < kLanes)) return store_some(v, to, count);
  hn::StoreU(v, hn::ScalableTag<T>(), to);
}

/// Loads `count` groups of four elements: lane i of `parts[k]` is `from[4 * i + k]`.
template <typename T, typename V>
KCF_INLINE void load_fours(const T* from, int count, V (&parts)[4]) {
  T lanes[4 * kLanes];
  if (HWY_UNLIKELY(count < kLanes)) from = padded(from, 4 * count, lanes);
  hn::LoadInterleaved4(hn::ScalableTag<T>(), from, parts[0], parts[1], parts[2], parts[3]);
}

/// Loads `count` pairs of elements.
KCF_INLINE void load_pairs(const float* from, int count, Floats& first, Floats& second) {
  float lanes[2 * kLanes];
  if (HWY_UNLIKELY(count < kLanes)) from = padded(from, 2 * count, lanes);
  hn::LoadInterleaved2(FloatTag(), from, first, second);
}

KCF_INLINE void store_pairs(Floats first, Floats second, float* to, int count) {
  if (HWY_LIKELY(count == kLanes)) return hn::StoreInterleaved2(first, second, FloatTag(), to);
  float lanes[2 * kLanes];
  hn::StoreInterleaved2(first, second, FloatTag(), lanes);
  std::copy_n(lanes, 2 * std::min(count, kLanes), to);
}

/// The four bytes at each offset. The gather instructions are several times slower than plain loads
/// on AMD's processors, and on Intel's with their microcode against Downfall.
KCF_INLINE Ints gather_words(const void* data, Ints offset) {
  HWY_ALIGN std::uint32_t offsets[kLanes];
  HWY_ALIGN std::int32_t words[kLanes];
  hn::Store(offset, IntTag(), reinterpret_cast<std::int32_t*>(offsets));
  // Or else the compiler takes the offsets out of the vector one by one.
  asm("" : "+m"(offsets));
  KCF_UNROLL
  for (int i = 0; i < kLanes; ++i)
    std::memcpy(words + i, static_cast<const std::byte*>(data) + offsets[i], 4);
  return hn::Load(IntTag(), words);
}

KCF_INLINE Floats gather(const float* table, Ints index) {
  return hn::BitCast(FloatTag(), gather_words(table, ShiftLeft<2>(index)));
}

/// The `kBytes` bytes at each offset, lowest first, with anything in the bytes above them. Reads
/// nothing at or past `data + size`.
template <int kBytes>
KCF_INLINE Ints gather_bytes(const std::uint8_t* data, Ints offset, int size) {
  std::int32_t whole = 0;
  if (HWY_UNLIKELY(size < 4)) {
    std::memcpy(&whole, data, size);
    return all(whole) >> ShiftLeft<3>(offset);
  }
  if (kBytes == 4) return gather_words(data, offset);
  const Ints inside = Min(offset, all(size - 4));
  return gather_words(data, inside) >> ShiftLeft<3>(offset - inside);
}

/// The byte at each offset, and the next. Two more must be readable.
KCF_INLINE void gather_byte_pairs(const std::uint8_t* data, Ints offset, Floats& first,
                                  Floats& second) {
  const Ints four = gather_words(data, offset);
  first = byte_value<0>(four);
  second = byte_value<1>(four);
}

/// Shares the items 0 .. size - 1 among the team, one by one.
template <typename Body>
KCF_INLINE void for_each(int size, const Body& body) {
  for (int i = 0; i < size; ++i) body(i);
}

/// Shares them in runs: `body(first, count)`, where `count` is at most kLanes.
template <typename Body>
KCF_INLINE void for_lanes(int size, const Body& body) {
  int i = 0;
  for (; i + kLanes <= size; i += kLanes) body(i, kLanes);
  if (HWY_UNLIKELY(i < size)) body(i, size - i);
}

/// The same for each row of a plane: `body(x, y, count)`.
template <typename Body>
KCF_INLINE void for_lanes(int width, int height, const Body& body) {
  for (int y = 0; y < height; ++y) {
    for_lanes(width, [&](int x, int count) KCF_LAMBDA { body(x, y, count); });
  }
}

/// Makes what each member of the team wrote visible to all of them.
KCF_INLINE void team_sync() {}

/// Replaces each of a member's values by the sum over the team, in a fixed order. It also syncs.
template <int N>
KCF_INLINE void team_sums(float (&/*values*/)[N]) {}

/// Replaces a member's pair by the team's with the highest value, or of those the lowest index. It
/// also syncs.
KCF_INLINE void team_best(float& /*value*/, int& /*index*/) {}

/// Adds 1 to the counter at each lane's index, except where that is negative.
KCF_INLINE void team_count(std::int32_t* counters, Ints index) {
  if (hn::AllTrue(IntTag(), index < all(0))) return;
  std::int32_t lanes[kLanes];
  store(index, lanes);
  for (const std::int32_t at : lanes) {
    if (at >= 0) ++counters[at];
  }
}

/// True for one member, which writes what the whole team knows.
KCF_INLINE bool is_leader() { return true; }

/// Shares items among subgroups, which are parts of the team that can sum without a sync.
template <typename Body>
KCF_INLINE void for_subgroups(int size, const Body& body) {
  for_each(size, body);
}

/// Shares a multiple of 32 items within a subgroup: `body(first)` for whole runs.
template <typename Body>
KCF_INLINE void subgroup_lanes(int size, const Body& body) {
  for (int i = 0; i < size; i += kLanes) body(i);
}

KCF_INLINE bool is_subgroup_leader() { return true; }

/// Stores the sum over the subgroup's lanes.
KCF_INLINE void store_subgroup_sum(Floats v, float* to) { *to = lane_sum(v); }

KCF_LANES_END

#endif
#endif
