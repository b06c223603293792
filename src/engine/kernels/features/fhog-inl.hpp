// FHOG, the histograms of oriented gradients of Felzenszwalb et al. 2010, section 6.
#if defined(KCF_ENGINE_FEATURES_FHOG_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FEATURES_FHOG_INL
#undef KCF_ENGINE_FEATURES_FHOG_INL
#else
#define KCF_ENGINE_FEATURES_FHOG_INL
#endif

#include "engine/kernels/features/nearest_direction-inl.hpp"
#include "engine/kernels/features/split_directions-inl.hpp"

KCF_LANES_BEGIN

/// The squared length of each cell's histogram of axes, within a border of zeros.
KCF_INLINE void compute_cell_energy(const float* histograms, int stride, int axes, Grid grid,
                                    float* energy) {
  const int pitch = grid.width + 2;
  for_each(pitch, [&](int x) KCF_LAMBDA { energy[x] = energy[(grid.height + 1) * pitch + x] = 0; });
  for_each(grid.height,
           [&](int y) KCF_LAMBDA { energy[(y + 1) * pitch] = energy[(y + 2) * pitch - 1] = 0; });
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    Floats sum = all(0.0F);
    KCF_UNROLL_SOME
    for (int axis = 0; axis < axes; ++axis) {
      const float* at = histograms + axis * stride + y * grid.width + x;
      const Floats both = load(at, count) + load(at + axes * stride, count);
      sum = MulAdd(both, both, sum);
    }
    store(sum, energy + (y + 1) * pitch + x + 1, count);
  });
}

/// Replaces the histogram planes of some cells by FHOG's channels times `weight`: the directions,
/// the axes and, if the recipe has them, 4 textures. Each is normalised by the four blocks of 2x2
/// cells that hold the cell. `energy` points at the top left of those blocks.
KCF_INLINE void normalise_cells(const Recipe& recipe, const float* energy, Floats weight,
                                float* channels, int stride, int count) {
  const int pitch = recipe.grid.width + 2;
  const int axes = recipe.features.axes;
  const Floats limit = all(recipe.features.clip);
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
  for (int axis = 0; axis < axes; ++axis) {
    float* at = channels + axis * stride;
    const Floats along = load(at, count);
    const Floats against = load(at + axes * stride, count);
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
    for (int k = 0; k < 3; ++k) store(sums[k] * half, at + k * axes * stride, count);
  }
  if (!recipe.features.textures) return;
  KCF_UNROLL
  for (int k = 0; k < 4; ++k) {
    store(texture[k] * weight * all(0.2357F), channels + (3 * axes + k) * stride, count);
  }
}

/// Makes the histograms in the first planes of the features, and then replaces them.
class Fhog {
 public:
  KCF_INLINE Fhog(const Recipe& recipe, const Work& work) : recipe_(recipe), work_(work) {
    if (recipe.features.axes == DirectionSums::kAxes) {
      split_gradients(work.scratch.grey, recipe.grid, work.features, work.feature_stride);
    } else {
      compute_gradients(work.scratch.patch, recipe.grid, work.scratch.gradients);
      team_sync();
      bin_gradients(work.scratch.gradients, recipe.grid, work.features, work.feature_stride);
      team_sync();
    }
    // A member reads the cells that it wrote.
    compute_cell_energy(work.features, work.feature_stride, recipe.features.axes, recipe.grid,
                        work.scratch.cell_energy);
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
