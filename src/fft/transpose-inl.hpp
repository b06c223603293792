// Loads and stores that turn four columns of a row-major array into four vectors, one row per lane.
#if defined(KCF_FFT_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_FFT_TRANSPOSE_INL
#undef KCF_FFT_TRANSPOSE_INL
#else
#define KCF_FFT_TRANSPOSE_INL
#endif

#include <cstddef>

#include "core/lanes-inl.hpp"

KCF_LANES_BEGIN

#if HWY_TARGET == HWY_SCALAR

template <typename D>
KCF_INLINE hn::Vec<D> load_blocks(D d, const float* from, std::ptrdiff_t /*stride*/) {
  return hn::LoadU(d, from);
}

template <typename D>
KCF_INLINE void store_blocks(D d, hn::Vec<D> blocks, float* to, std::ptrdiff_t /*stride*/) {
  hn::StoreU(blocks, d, to);
}

template <typename D>
KCF_INLINE void transpose_blocks(D /*d*/, hn::Vec<D> (&/*v*/)[4]) {}

#else

/// A vector of blocks of four floats, which lie `stride` apart. Moving blocks while loading leaves
/// only the cheap shuffles, those within a block, to `transpose_blocks`.
template <typename D>
KCF_INLINE hn::Vec<D> load_blocks(D d, const float* from, std::ptrdiff_t stride) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, from + hn::Lanes(half) / 4 * stride, stride),
                       load_blocks(half, from, stride));
  }
}

template <typename D>
KCF_INLINE void store_blocks(D d, hn::Vec<D> blocks, float* to, std::ptrdiff_t stride) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    hn::StoreU(blocks, d, to);
  } else {
    const hn::Half<D> half;
    store_blocks(half, hn::LowerHalf(half, blocks), to, stride);
    store_blocks(half, hn::UpperHalf(half, blocks), to + hn::Lanes(half) / 4 * stride, stride);
  }
}

/// Transposes each 4x4 matrix that the same block of four vectors makes up.
template <typename D>
KCF_INLINE void transpose_blocks(D d, hn::Vec<D> (&v)[4]) {
  const auto low_even = hn::InterleaveLower(d, v[0], v[2]);
  const auto low_odd = hn::InterleaveLower(d, v[1], v[3]);
  const auto high_even = hn::InterleaveUpper(d, v[0], v[2]);
  const auto high_odd = hn::InterleaveUpper(d, v[1], v[3]);
  v[0] = hn::InterleaveLower(d, low_even, low_odd);
  v[1] = hn::InterleaveUpper(d, low_even, low_odd);
  v[2] = hn::InterleaveLower(d, high_even, high_odd);
  v[3] = hn::InterleaveUpper(d, high_even, high_odd);
}

#endif

/// Sets lane j of `columns[k]` to `from[j * stride + k]`.
template <typename D>
KCF_INLINE void load_columns(D d, const float* from, std::ptrdiff_t stride,
                             hn::Vec<D> (&columns)[4]) {
  const std::ptrdiff_t step = hn::Lanes(d) == 1 ? 1 : stride;
  KCF_UNROLL
  for (int k = 0; k < 4; ++k) columns[k] = load_blocks(d, from + k * step, 4 * stride);
  transpose_blocks(d, columns);
}

/// Sets `to[j * stride + k]` to lane j of `columns[k]`, and leaves `columns` reordered.
template <typename D>
KCF_INLINE void store_columns(D d, hn::Vec<D> (&columns)[4], float* to, std::ptrdiff_t stride) {
  const std::ptrdiff_t step = hn::Lanes(d) == 1 ? 1 : stride;
  transpose_blocks(d, columns);
  KCF_UNROLL
  for (int k = 0; k < 4; ++k) store_blocks(d, columns[k], to + k * step, 4 * stride);
}

KCF_LANES_END
#endif
