// The gradients for FHOG's histograms of 18 directions. Each engine has its own `bin_gradients`,
// which sums them.
#if defined(KCF_ENGINE_FEATURES_NEAREST_DIRECTION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FEATURES_NEAREST_DIRECTION_INL
#undef KCF_ENGINE_FEATURES_NEAREST_DIRECTION_INL
#else
#define KCF_ENGINE_FEATURES_NEAREST_DIRECTION_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"
#include "sampling/sampling-inl.hpp"

KCF_LANES_BEGIN

constexpr int kOrientations = 18;

/// A gradient is stored as the bits of its magnitude, with its orientation in place of the lowest.
constexpr int kOrientationMask = 31;

/// The weight, for a cell, of the pixel `i` of the 8 that it reaches along an axis.
KCF_HOST_DEVICE constexpr float cell_weight(int i) {
  return ((i < kCell ? i : 7 - i) + 0.5F) / kCell;
}

/// The nearest of 18 directions, 20 degrees apart, from the x axis towards the y axis.
KCF_INLINE Ints orientation_of(Floats dx, Floats dy) {
  const auto upwards = dy < all(0.0F);
  const Floats x = Abs(dx);
  const Floats y = Abs(dy);
  // The tangents of 10, 30, 50 and 70 degrees.
  Floats bin = IfThenElse(y > x * all(0.17632698F), all(1.0F), all(0.0F));
  bin = IfThenElse(y > x * all(0.57735027F), all(2.0F), bin);
  bin = IfThenElse(y > x * all(1.19175359F), all(3.0F), bin);
  bin = IfThenElse(y > x * all(2.74747742F), all(4.0F), bin);
  bin = IfThenElse(IfThenElse(upwards, all(0.0F) - dx, dx) < all(0.0F), all(9.0F) - bin, bin);
  bin = IfThenElse(upwards, bin + all(9.0F), bin);
  return truncated(IfThenElse(bin > all(17.5F), all(0.0F), bin));
}

/// Central differences of the patch's grey, and none on its outermost pixels.
KCF_INLINE void compute_gradients(const Pixel* patch, Grid grid, std::int32_t* gradients) {
  const int width = grid.width * kCell;
  const int height = grid.height * kCell;
  for_lanes(width, height, [&](int x, int y, int count) KCF_LAMBDA {
    const int at = y * width + x;
    if (y == 0 || y == height - 1) return store(all(0), gradients + at, count);
    const auto grey = [&](int step) KCF_LAMBDA { return grey_of(load(patch + at + step, count)); };
    const Floats dx = to_float(grey(1) - grey(-1));
    const Floats dy = to_float(grey(width) - grey(-width));
    const auto inside = Abs(counting(x) - all(0.5F * (width - 1))) < all(0.5F * width - 1);
    const Floats magnitude = IfThenElse(inside, Sqrt(MulAdd(dx, dx, dy * dy)), all(0.0F));
    // No gradient has orientation 0, so a magnitude of 0 does not become a slow denormal.
    const Ints orientation =
        orientation_of(IfThenElse(inside, dx, all(0.0F)), IfThenElse(inside, dy, all(0.0F)));
    store((bits_of(magnitude) & all(~kOrientationMask)) | orientation, gradients + at, count);
  });
}

KCF_LANES_END

#endif
