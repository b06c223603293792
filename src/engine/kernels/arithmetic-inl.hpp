// Small pieces of arithmetic on lanes that several kernels use.
#if defined(KCF_ENGINE_ARITHMETIC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_ARITHMETIC_INL
#undef KCF_ENGINE_ARITHMETIC_INL
#else
#define KCF_ENGINE_ARITHMETIC_INL
#endif

#include "engine/workspace.hpp"
#include "sampling/vector_lanes-inl.hpp"

KCF_LANES_BEGIN

struct Complexes {
  Floats re;
  Floats im;
};

KCF_INLINE Complexes operator+(Complexes a, Complexes b) { return {a.re + b.re, a.im + b.im}; }
KCF_INLINE Complexes operator*(Complexes a, Floats b) { return {a.re * b, a.im * b}; }
KCF_INLINE Complexes operator*(Complexes a, Complexes b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
KCF_INLINE Complexes times_conjugate(Complexes a, Complexes b) {
  return {a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}
KCF_INLINE Floats squared(Complexes a) { return a.re * a.re + a.im * a.im; }
KCF_INLINE Complexes no_complexes() { return {all(0.0F), all(0.0F)}; }

/// What multiplies frequency `k` of `size` to move a signal back by `shift`. The Nyquist term keeps
/// only its real part, so that a real signal stays real.
KCF_INLINE Complexes shift_factor(Floats k, int size, float shift) {
  const Floats half_turns = k * all(2 * shift / static_cast<float>(size));
  return {cos_pi(half_turns),
          IfThenElse(Abs(k) == all(0.5F * size), all(0.0F), cos_pi(half_turns - all(0.5F)))};
}

KCF_INLINE Complexes load_bins(const float* spectrum, int bin, int count) {
  Complexes values;
  load_pairs(spectrum + 2 * bin, count, values.re, values.im);
  return values;
}

KCF_INLINE void store_bins(Complexes values, float* spectrum, int bin, int count) {
  store_pairs(values.re, values.im, spectrum + 2 * bin, count);
}

KCF_INLINE Floats clamp_lanes(Floats v, float low, float high) {
  return Min(Max(v, all(low)), all(high));
}

KCF_INLINE Floats mix(Floats a, Floats b, Floats weight) { return MulAdd(b - a, weight, a); }

/// The share of each of the cells `x` that lies within `half` of `centre`.
KCF_INLINE Floats coverage(Floats x, Floats centre, float half) {
  return clamp_lanes(all(half + 0.5F) - Abs(x + all(0.5F) - centre), 0, fminf(1, 2 * half));
}

/// A run of cells in one row of a patch, and what their features are multiplied by.
struct Cells {
  Floats weight;
  int x;
  int y;
  int index;  ///< Of the first, within a plane.
  int count;
};

/// Keeps running means.
class Blend {
 public:
  KCF_INLINE Blend(const Work& work, float rate)
      : rate_(fminf(rate * work.progress->weight, 1)), first_(work.operation == Operation::start) {}

  /// The small constant stops a mean from decaying into denormals, which are slow.
  KCF_INLINE Floats operator()(Floats mean, Floats value) const {
    return first_ ? value : MulAdd(value - mean, all(rate_), mean + all(1e-18F));
  }
  KCF_INLINE Complexes operator()(Complexes mean, Complexes value) const {
    return {(*this)(mean.re, value.re), (*this)(mean.im, value.im)};
  }

  /// Blends `value` into the means at `at`, and returns them.
  KCF_INLINE Floats into(float* at, Floats value, int count = kLanes) const {
    const Floats mean = (*this)(load(at, count), value);
    store(mean, at, count);
    return mean;
  }

 private:
  float rate_;
  bool first_;
};

/// The blend of the long-term templates, which follow only confident frames.
KCF_INLINE Blend confident_blend(const Work& work) {
  return {work, work.progress->confident ? kConfidentRate : 0};
}

/// The steps from the middle one of `size` places to number `index`.
KCF_INLINE float from_middle(int index, int size) {
  const int steps = index - size / 2;
  return static_cast<float>(steps);
}

/// The index of the highest of `size` values. `favourite` wins unless another is clearly higher, so
/// that a flat patch moves nothing.
KCF_INLINE int find_highest(const float* values, int size, int favourite) {
  float best = values[favourite] + 1e-4F;
  int index = favourite;
  for_lanes(size, [&](int first, int count) KCF_LAMBDA {
    if (lane_max(load(values + first, count)) <= best) return;
    for (int i = first; i < first + count; ++i) {
      if (values[i] > best) best = values[index = i];
    }
  });
  team_best(best, index);
  return index;
}

/// The top of the curve through three evenly spaced values, of which the middle one is highest.
struct Vertex {
  float offset;  ///< From the middle, in -0.5..0.5.
  float rise;    ///< Above the middle value.
};

KCF_INLINE Vertex parabola_vertex(float before, float middle, float after) {
  const float curvature = before - 2 * middle + after;
  if (curvature > -1e-5F) return {0, 0};
  const float offset = clamped(0.5F * (before - after) / curvature, -0.5F, 0.5F);
  return {offset, offset * 0.5F * (after - before + curvature * offset)};
}

/// The same for a Gaussian, the shape that the filters are trained to give. A parabola through a
/// narrow one would pull the answer towards whole cells.
KCF_INLINE Vertex gaussian_vertex(float before, float middle, float after) {
  if (fminf(fminf(before, after), middle) <= 0.05F * fabsf(middle)) {
    return parabola_vertex(before, middle, after);
  }
  const Vertex top = parabola_vertex(logf(before / middle), 0, logf(after / middle));
  return {top.offset, middle * (expf(top.rise) - 1)};
}

KCF_LANES_END

#endif
