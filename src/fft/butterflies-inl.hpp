// Complex DFTs of a fixed length, unrolled over values that stay in registers. A value is a Highway
// vector on the CPU, which transforms one sequence per lane, and a float on the GPU.
#if defined(KCF_FFT_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_FFT_BUTTERFLIES_INL
#undef KCF_FFT_BUTTERFLIES_INL
#else
#define KCF_FFT_BUTTERFLIES_INL
#endif

#include <numeric>
#include <type_traits>
#include <utility>

#include "core/lanes-inl.hpp"
#include "fft/twiddles.hpp"

KCF_LANES_BEGIN

/// Replaces x[k] = re[k] + i im[k] by the sum of x[n] exp(-2 pi i nk / N), in natural order. With
/// `re` and `im` swapped it is the unscaled inverse. The prime factors of N must be 2, 3 or 5.
template <int N, typename V>
KCF_INLINE void dft(V (&re)[N], V (&im)[N]);

namespace butterflies {

template <typename V>
KCF_INLINE V times(V value, float factor) {
#ifndef __CUDACC__
  if constexpr (!std::is_same_v<V, float>) {
    return value * hn::Set(hn::DFromV<V>(), factor);
  } else
#endif
    return value * factor;
}

/// Multiplies by exp(-2 pi i K / N). Compilers fold a factor of 1 or -1 into the next addition.
template <int K, int N, typename V>
KCF_INLINE void rotate(V& re, V& im) {
  constexpr float kCos = kCosine<K, N>;
  constexpr float kSin = kSine<K, N>;
  const V x = re;
  const V y = im;
  if constexpr (2 * K % N == 0) {
    re = times(x, kCos);
    im = times(y, kCos);
  } else if constexpr (4 * K % N == 0) {
    re = times(y, kSin);
    im = times(x, -kSin);
  } else {
    re = times(x, kCos) + times(y, kSin);
    im = times(y, kCos) - times(x, kSin);
  }
}

/// Sets outputs K and N - K to a - ib and a + ib.
template <int K, int N, typename V>
KCF_INLINE void mirror(V a_re, V a_im, V b_re, V b_im, V (&re)[N], V (&im)[N]) {
  re[K] = a_re + b_im;
  im[K] = a_im - b_re;
  re[N - K] = a_re - b_im;
  im[N - K] = a_im + b_re;
}

/// The cosine sums `a` and sine sums `b` of one real sequence of length 3, 4 or 5, for the
/// frequencies 1 and 2. Its own elements 0 and, for length 4, 2 become those outputs.
template <int N, typename V>
KCF_INLINE void fold(V (&x)[N], V (&a)[2], V (&b)[2]) {
  constexpr float kCos1 = kCosine<1, N>;
  constexpr float kSin1 = kSine<1, N>;
  const V sum = x[1] + x[N - 1];
  const V difference = x[1] - x[N - 1];
  if constexpr (N == 3) {
    a[0] = x[0] + times(sum, kCos1);
    b[0] = times(difference, kSin1);
    x[0] = x[0] + sum;
  } else if constexpr (N == 4) {
    const V even = x[0] + x[2];
    a[0] = x[0] - x[2];
    b[0] = difference;
    x[0] = even + sum;
    x[2] = even - sum;
  } else {
    constexpr float kCos2 = kCosine<2, N>;
    constexpr float kSin2 = kSine<2, N>;
    const V inner_sum = x[2] + x[3];
    const V inner_difference = x[2] - x[3];
    a[0] = x[0] + times(sum, kCos1) + times(inner_sum, kCos2);
    a[1] = x[0] + times(sum, kCos2) + times(inner_sum, kCos1);
    b[0] = times(difference, kSin1) + times(inner_difference, kSin2);
    b[1] = times(difference, kSin2) - times(inner_difference, kSin1);
    x[0] = x[0] + sum + inner_sum;
  }
}

/// The transforms of length 2 to 5, from which the others are built.
template <int N, typename V>
KCF_INLINE void smallest(V (&re)[N], V (&im)[N]) {
  if constexpr (N == 2) {
    const V difference_re = re[0] - re[1];
    const V difference_im = im[0] - im[1];
    re[0] = re[0] + re[1];
    im[0] = im[0] + im[1];
    re[1] = difference_re;
    im[1] = difference_im;
  } else {
    V a_re[2], a_im[2], b_re[2], b_im[2];
    fold(re, a_re, b_re);
    fold(im, a_im, b_im);
    mirror<1>(a_re[0], a_im[0], b_re[0], b_im[0], re, im);
    if constexpr (N == 5) mirror<2>(a_re[1], a_im[1], b_re[1], b_im[1], re, im);
  }
}

/// A length A * B as B transforms of length A, then A of length B. Coprime factors need no twiddles
/// between the two (Good and Thomas); others do (Cooley and Tukey).
template <int A, int B>
struct Split {
  static constexpr int N = A * B;
  static constexpr bool kCoprime = std::gcd(A, B) == 1;

  template <int Column, typename V, int... Row>
  static KCF_INLINE void first(const V (&re)[N], const V (&im)[N], V (&out_re)[A], V (&out_im)[A],
                               std::integer_sequence<int, Row...> /*rows*/) {
    constexpr int kStart = kCoprime ? A * Column : Column;
    ((out_re[Row] = re[(kStart + B * Row) % N], out_im[Row] = im[(kStart + B * Row) % N]), ...);
    dft(out_re, out_im);
    if constexpr (!kCoprime) (rotate<Row * Column, N>(out_re[Row], out_im[Row]), ...);
  }

  template <typename V, int... Column>
  static KCF_INLINE void run(V (&re)[N], V (&im)[N],
                             std::integer_sequence<int, Column...> /*all*/) {
    V mid_re[B][A], mid_im[B][A];
    (first<Column>(re, im, mid_re[Column], mid_im[Column], std::make_integer_sequence<int, A>()),
     ...);
    KCF_UNROLL
    for (int row = 0; row < A; ++row) {
      V row_re[B] = {mid_re[Column][row]...};
      V row_im[B] = {mid_im[Column][row]...};
      dft(row_re, row_im);
      KCF_UNROLL
      for (int j = 0; j < B; ++j) {
        const int k = row + A * j;
        re[k] = row_re[kCoprime ? k % B : j];
        im[k] = row_im[kCoprime ? k % B : j];
      }
    }
  }
};

}  // namespace butterflies

template <int N, typename V>
KCF_INLINE void dft(V (&re)[N], V (&im)[N]) {
  if constexpr (N > 5) {
    constexpr int kRadix = N % 5 == 0 ? 5 : N % 3 == 0 ? 3 : N % 64 == 0 ? 8 : 4;
    static_assert(N % kRadix == 0, "the prime factors of the length must be 2, 3 or 5");
    butterflies::Split<kRadix, N / kRadix>::run(re, im,
                                                std::make_integer_sequence<int, N / kRadix>());
  } else if constexpr (N > 1) {
    butterflies::smallest(re, im);
  }
}

/// Given bins k (`z`) and -k (`w`) of the transform of a + ib, where a and b are real, sets `z` to
/// bin k of a's transform and `w` to bin k of b's.
template <typename V>
KCF_INLINE void untangle(V& z_re, V& z_im, V& w_re, V& w_im) {
  const V half_re = butterflies::times(z_re, 0.5F);
  const V half_im = butterflies::times(z_im, 0.5F);
  const V other_re = butterflies::times(w_re, 0.5F);
  const V other_im = butterflies::times(w_im, 0.5F);
  z_re = half_re + other_re;
  z_im = half_im - other_im;
  w_re = half_im + other_im;
  w_im = other_re - half_re;
}

/// Undoes `untangle`.
template <typename V>
KCF_INLINE void tangle(V& a_re, V& a_im, V& b_re, V& b_im) {
  const V z_re = a_re - b_im;
  const V z_im = a_im + b_re;
  const V w_re = a_re + b_im;
  b_im = b_re - a_im;
  b_re = w_re;
  a_re = z_re;
  a_im = z_im;
}

KCF_LANES_END
#endif
