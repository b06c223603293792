// FHOG, the histograms of oriented gradients of Felzenszwalb et al. 2010, section 6. Each engine
// has its own `bin_gradients`, which comes between `compute_gradients` and `Fhog`.
#if defined(KCF_TRACKING_FEATURES_FHOG_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_TRACKING_FEATURES_FHOG_INL
#undef KCF_TRACKING_FEATURES_FHOG_INL
#else
#define KCF_TRACKING_FEATURES_FHOG_INL
#endif

#include "tracking/kernels/arithmetic-inl.hpp"
#include "tracking/kernels/sampling-inl.hpp"

KCF_LANES_BEGIN

constexpr int kOrientations = 18;
constexpr int kAxes = kOrientations / 2;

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

/// The squared length of each cell's histogram of axes, within a border of zeros.
KCF_INLINE void compute_cell_energy(const float* histograms, int stride, Grid grid, float* energy) {
  const int pitch = grid.width + 2;
  for_each(pitch, [&](int x) KCF_LAMBDA { energy[x] = energy[(grid.height + 1) * pitch + x] = 0; });
  for_each(grid.height,
           [&](int y) KCF_LAMBDA { energy[(y + 1) * pitch] = energy[(y + 2) * pitch - 1] = 0; });
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    Floats sum = all(0.0F);
    KCF_UNROLL
    for (int axis = 0; axis < kAxes; ++axis) {
      const float* at = histograms + axis * stride + y * grid.width + x;
      const Floats both = load(at, count) + load(at + kAxes * stride, count);
      sum = MulAdd(both, both, sum);
    }
    store(sum, energy + (y + 1) * pitch + x + 1, count);
  });
}

/// Replaces the 18 histogram planes of some cells by FHOG's channels times `weight`: 18 directions,
/// 9 axes and, if the recipe has them, 4 textures. Each is normalised by the four blocks of 2x2
/// cells that hold the cell. `energy` points at the top left of those blocks.
KCF_INLINE void normalise_cells(const Recipe& recipe, const float* energy, Floats weight,
                                float* channels, int stride, int count) {
  const int pitch = recipe.grid.width + 2;
  const Floats limit = all(0.2F);
  Floats norm[4];
  Floats texture[4];
  KCF_UNROLL
  for (int k = 0; k < 4; ++k) {
    const float* block = energy + k / 2 * pitch + k % 2;
    norm[k] =
        inverse_sqrt(load(block, count) + load(block + 1, count) + load(block + pitch, count) +
                     load(block + pitch + 1, count) + all(recipe.features.noise_floor));
    texture[k] = all(0.0F);
  }
  const Floats half = weight * all(0.5F);
  for (int axis = 0; axis < kAxes; ++axis) {
    float* at = channels + axis * stride;
    const Floats along = load(at, count);
    const Floats against = load(at + kAxes * stride, count);
    Floats sums[3] = {all(0.0F), all(0.0F), all(0.0F)};
    KCF_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Floats first = Min(along * norm[k], limit);
      const Floats second = Min(against * norm[k], limit);
      sums[0] += first;
      sums[1] += second;
      sums[2] += Min(first + second, limit);
      texture[k] += first + second;
    }
    KCF_UNROLL
    for (int k = 0; k < 3; ++k) store(sums[k] * half, at + k * kAxes * stride, count);
  }
  if (recipe.features.fhog_channels == 3 * kAxes) return;
  KCF_UNROLL
  for (int k = 0; k < 4; ++k) {
    store(texture[k] * weight * all(0.2357F), channels + (3 * kAxes + k) * stride, count);
  }
}

/// Expects the histograms in the first planes of the features, and replaces them.
class Fhog {
 public:
  KCF_INLINE Fhog(const Recipe& recipe, const Work& work) : recipe_(recipe), work_(work) {
    compute_cell_energy(work.features, work.feature_stride, recipe.grid, work.scratch.cell_energy);
  }

  KCF_INLINE void write(const Cells& cells) const {
    normalise_cells(recipe_,
                    work_.scratch.cell_energy + cells.y * (recipe_.grid.width + 2) + cells.x,
                    cells.weight, work_.features + cells.index, work_.feature_stride, cells.count);
  }

 private:
  const Recipe& recipe_;
  const Work& work_;
};

KCF_LANES_END

#endif
