// The list of features. Each is a class with two steps:
//
//   the constructor   whatever needs the whole patch, which the team does together
//   write(cells)      stores its channels of some cells, times their weight
//
// `FeatureSettings` in recipe.hpp says which planes are whose.
#if defined(KCF_ENGINE_FEATURES_FEATURES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FEATURES_FEATURES_INL
#undef KCF_ENGINE_FEATURES_FEATURES_INL
#else
#define KCF_ENGINE_FEATURES_FEATURES_INL
#endif

#include "engine/kernels/colour/histograms-inl.hpp"
#include "engine/kernels/features/fhog-inl.hpp"
#include "engine/kernels/features/mean_colours-inl.hpp"

KCF_LANES_BEGIN

KCF_INLINE Floats hann(Floats i, int size) {
  return MulAdd(cos_pi((i + all(0.5F)) * all(2.0F / size)), all(-0.5F), all(0.5F));
}

/// Follows `reduce_patch`. Every channel is multiplied by a Hann window and, as far as the
/// recipe's mask says, by the likelihood of the cell's colours.
KCF_INLINE void write_features(const Recipe& recipe, const Work& work) {
  const Fhog fhog(recipe, work);
  const MeanColours colours(recipe, work);
  team_sync();

  const Grid grid = recipe.grid;
  const float mask =
      work.operation == Operation::start ? recipe.colour.first_mask : recipe.colour.mask;
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    const Floats weight = hann(counting(x), grid.width) * hann(all(1.0F * y), grid.height) *
                          MulAdd(rate_colours(grid, work, x, y, count), all(mask), all(1 - mask));
    const Cells cells{weight, x, y, y * grid.width + x, count};
    fhog.write(cells);
    colours.write(cells);
  });
}

KCF_LANES_END

#endif
