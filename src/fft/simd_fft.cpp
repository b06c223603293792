// The transform of small planes, with one row or column in each lane of a vector.
//
// The row pass takes the rows y and y + height / 2 as the real and imaginary parts of one complex
// row. Of each row's bins, the first and the last are real, so they travel as one complex bin. That
// leaves the column pass exactly width / 2 columns, and no lane idle.

#include <algorithm>
#include <opencv2/core.hpp>
#include <utility>

#include "fft/checked_fft.hpp"
#include "fft/transforms.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fft/simd_fft.cpp"
#include <hwy/foreach_target.h>

#include "fft/butterflies-inl.hpp"
#include "fft/transpose-inl.hpp"

KCF_LANES_BEGIN
namespace {

// Sixteen lanes are no faster, and would idle on most sides.
using D = hn::CappedTag<float, 8>;
using V = hn::Vec<D>;
constexpr D d;
constexpr int kLanes = hn::MaxLanes(d);

// Each is a multiple of 8, and at least twice the lanes.
using Sides = std::integer_sequence<int, 16, 24, 32, 40, 48, 64>;
constexpr int kMaxSide = 64;

/// A plane between the passes: bin u of row y is at `u * kMaxSide + y`.
struct RowSpectra {
  alignas(64) float re[kMaxSide / 2 * kMaxSide];
  alignas(64) float im[kMaxSide / 2 * kMaxSide];
};

using Butterflies = void (*)(V* re, V* im);

template <int N>
void unrolled(V* HWY_RESTRICT re, V* HWY_RESTRICT im) {
  dft(*reinterpret_cast<V(*)[N]>(re), *reinterpret_cast<V(*)[N]>(im));
}

/// The complex transform of that length, or null.
template <int... N>
Butterflies butterflies_for(int length, std::integer_sequence<int, N...> /*sides*/) {
  Butterflies found = nullptr;
  ((found = length == N ? unrolled<N> : found), ...);
  return found;
}

/// Where the vector that covers `index` starts. The last overlaps the one before it, if need be.
KCF_INLINE int vector_start(int index, int count) { return std::min(index, count - kLanes); }

KCF_INLINE void gather(const float* from, int stride, int count, V* HWY_RESTRICT to) {
  for (int x = 0; x < count; x += 4) {
    V columns[4];
    load_columns(d, from + x, stride, columns);
    KCF_UNROLL
    for (int k = 0; k < 4; ++k) to[x + k] = columns[k];
  }
}

/// `gather`, multiplied by a transposed window.
KCF_INLINE void gather(const float* from, int stride, int count, const float* window,
                       int window_stride, V* HWY_RESTRICT to) {
  for (int x = 0; x < count; x += 4) {
    V columns[4];
    load_columns(d, from + x, stride, columns);
    KCF_UNROLL
    for (int k = 0; k < 4; ++k, window += window_stride) {
      to[x + k] = columns[k] * hn::LoadU(d, window);
    }
  }
}

/// Undoes `gather`, and scales.
KCF_INLINE void scatter(const V* from, float scale, int count, float* HWY_RESTRICT to, int stride) {
  for (int x = 0; x < count; x += 4) {
    V columns[4];
    KCF_UNROLL
    for (int k = 0; k < 4; ++k) columns[k] = from[x + k] * hn::Set(d, scale);
    store_columns(d, columns, to + x, stride);
  }
}

class SimdFft final : public CheckedFft {
  void plan(const Shape& shape) override {
    width_ = shape.width;
    height_ = shape.height;
    bins_ = width_ / 2 + 1;
    row_dft_ = butterflies_for(width_, Sides());
    column_dft_ = butterflies_for(height_, Sides());
    require(row_dft_ != nullptr && column_dft_ != nullptr, "the SIMD transform cannot take ",
            shape);
  }

  Matrix<float> copy_window(const Matrix<float>& window) const override {
    Matrix<float> transposed({height_, width_});
    cv::transpose(CheckedFft::copy_window(window).mat(), transposed.mat());
    return transposed;
  }

  void run_forward(const float* real, const float* window, Complex* spectrum, int items) override {
    for (int i = 0; i < items * shape().channels; ++i) {
      forward_rows(real, window);
      forward_columns(spectrum);
      split_edge_columns(spectrum);
      real += width_ * height_;
      spectrum += bins_ * height_;
    }
  }

  void run_inverse(Complex* spectrum, float* real, int items) override {
    for (int i = 0; i < items * shape().channels; ++i) {
      join_edge_columns(spectrum);
      inverse_columns(spectrum);
      inverse_rows(real);
      real += width_ * height_;
      spectrum += bins_ * height_;
    }
  }

  void forward_rows(const float* real, const float* window) {
    const int width = width_;
    const int half = height_ / 2;
    for (int next = 0; next < half; next += kLanes) {
      const int y = vector_start(next, half);
      if (window != nullptr) {
        gather(real + y * width, width, width, window + y, 2 * half, re_);
        gather(real + (y + half) * width, width, width, window + y + half, 2 * half, im_);
      } else {
        gather(real + y * width, width, width, re_);
        gather(real + (y + half) * width, width, width, im_);
      }
      row_dft_(re_, im_);
      store_bins(y, half, re_[0], re_[width / 2], im_[0], im_[width / 2]);
      for (int u = 1; u < width / 2; ++u) {
        V a_re = re_[u], a_im = im_[u], b_re = re_[width - u], b_im = im_[width - u];
        untangle(a_re, a_im, b_re, b_im);
        store_bins(u * kMaxSide + y, half, a_re, a_im, b_re, b_im);
      }
    }
  }

  void inverse_rows(float* real) {
    const int width = width_;
    const int half = height_ / 2;
    const float scale = 1.0F / static_cast<float>(width_ * height_);
    for (int next = 0; next < half; next += kLanes) {
      const int y = vector_start(next, half);
      load_bins(y, half, re_[0], re_[width / 2], im_[0], im_[width / 2]);
      for (int u = 1; u < width / 2; ++u) {
        V a_re, a_im, b_re, b_im;
        load_bins(u * kMaxSide + y, half, a_re, a_im, b_re, b_im);
        tangle(a_re, a_im, b_re, b_im);
        re_[u] = a_re, im_[u] = a_im, re_[width - u] = b_re, im_[width - u] = b_im;
      }
      row_dft_(im_, re_);
      scatter(re_, scale, width, real + y * width, width);
      scatter(im_, scale, width, real + (y + half) * width, width);
    }
  }

  void forward_columns(Complex* spectrum) {
    const int height = height_;
    const int bins = bins_;
    for (int next = 0; next < bins - 1; next += kLanes) {
      const int u = vector_start(next, bins - 1);
      gather(rows_.re + u * kMaxSide, kMaxSide, height, re_);
      gather(rows_.im + u * kMaxSide, kMaxSide, height, im_);
      column_dft_(re_, im_);
      for (int v = 0; v < height; ++v) {
        hn::StoreInterleaved2(re_[v], im_[v], d, reinterpret_cast<float*>(spectrum + v * bins + u));
      }
    }
  }

  void inverse_columns(const Complex* spectrum) {
    const int height = height_;
    const int bins = bins_;
    for (int next = 0; next < bins - 1; next += kLanes) {
      const int u = vector_start(next, bins - 1);
      for (int v = 0; v < height; ++v) {
        hn::LoadInterleaved2(d, reinterpret_cast<const float*>(spectrum + v * bins + u), re_[v],
                             im_[v]);
      }
      column_dft_(im_, re_);
      scatter(re_, 1, height, rows_.re + u * kMaxSide, kMaxSide);
      scatter(im_, 1, height, rows_.im + u * kMaxSide, kMaxSide);
    }
  }

  /// Turns the first column, the transform of first + i last, into the first and last columns.
  void split_edge_columns(Complex* spectrum) const {
    for (int v = 0; v <= height_ / 2; ++v) {
      Complex* row = spectrum + v * bins_;
      Complex* opposite = spectrum + (v == 0 ? 0 : height_ - v) * bins_;
      float a_re = row->real(), a_im = row->imag(), b_re = opposite->real(),
            b_im = opposite->imag();
      untangle(a_re, a_im, b_re, b_im);
      opposite[0] = {a_re, -a_im};
      opposite[bins_ - 1] = {b_re, -b_im};
      row[0] = {a_re, a_im};
      row[bins_ - 1] = {b_re, b_im};
    }
  }

  /// Undoes `split_edge_columns`. It first takes each column's symmetric part, as other transforms
  /// do, so that neither column leaks into the other.
  void join_edge_columns(Complex* spectrum) const {
    for (int v = 0; v <= height_ / 2; ++v) {
      Complex* row = spectrum + v * bins_;
      Complex* opposite = spectrum + (v == 0 ? 0 : height_ - v) * bins_;
      const Complex first = 0.5F * (row[0] + std::conj(opposite[0]));
      const Complex last = 0.5F * (row[bins_ - 1] + std::conj(opposite[bins_ - 1]));
      float z_re = first.real(), z_im = first.imag(), w_re = last.real(), w_im = last.imag();
      tangle(z_re, z_im, w_re, w_im);
      opposite[0] = {w_re, w_im};
      row[0] = {z_re, z_im};
    }
  }

  /// One bin of the upper rows, `a`, and of the rows `half` further down, `b`.
  KCF_INLINE void store_bins(int at, int half, V a_re, V a_im, V b_re, V b_im) {
    hn::StoreU(a_re, d, rows_.re + at);
    hn::StoreU(a_im, d, rows_.im + at);
    hn::StoreU(b_re, d, rows_.re + at + half);
    hn::StoreU(b_im, d, rows_.im + at + half);
  }

  KCF_INLINE void load_bins(int at, int half, V& a_re, V& a_im, V& b_re, V& b_im) const {
    a_re = hn::LoadU(d, rows_.re + at);
    a_im = hn::LoadU(d, rows_.im + at);
    b_re = hn::LoadU(d, rows_.re + at + half);
    b_im = hn::LoadU(d, rows_.im + at + half);
  }

  int width_ = 0;
  int height_ = 0;
  int bins_ = 0;
  Butterflies row_dft_ = nullptr;
  Butterflies column_dft_ = nullptr;
  alignas(64) V re_[kMaxSide];
  alignas(64) V im_[kMaxSide];
  RowSpectra rows_;
};

}  // namespace

Fft* new_simd_fft() { return new SimdFft; }

bool simd_fft_has_side(int side) { return butterflies_for(side, Sides()) != nullptr; }

KCF_LANES_END

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(new_simd_fft);

bool simd_fft_covers(int width, int height) {
  return HWY_STATIC_DISPATCH(simd_fft_has_side)(width) &&
         HWY_STATIC_DISPATCH(simd_fft_has_side)(height);
}

std::unique_ptr<Fft> make_simd_fft() {
  return std::unique_ptr<Fft>(HWY_DYNAMIC_DISPATCH(new_simd_fft)());
}

}  // namespace kcf
#endif
