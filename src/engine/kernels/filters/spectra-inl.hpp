// What the translation filters share: the label, the running mean of the patches, and correlation.
#if defined(KCF_ENGINE_FILTERS_SPECTRA_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FILTERS_SPECTRA_INL
#undef KCF_ENGINE_FILTERS_SPECTRA_INL
#else
#define KCF_ENGINE_FILTERS_SPECTRA_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"

KCF_LANES_BEGIN

/// The horizontal and the signed vertical frequency of the bins from `bin`.
struct Frequencies {
  KCF_INLINE Frequencies(Grid grid, int bin) {
    const auto columns = static_cast<float>(grid.bin_columns());
    const Floats row = to_float(truncated((counting(bin) + all(0.5F)) / all(columns)));
    u = counting(bin) - row * all(columns);
    v = IfThenElse(row > all(0.5F * grid.height), row - all(1.0F * grid.height), row);
  }

  Floats u;
  Floats v;
};

/// How often each bin stands in the full spectrum, of which only half is stored.
KCF_INLINE Floats multiplicity(Grid grid, Floats u) {
  const Floats quarter = all(0.25F * grid.width);
  return IfThenElse(Abs(u - quarter) < quarter, all(2.0F), all(1.0F));
}

/// Has `per_bin(bin, count, frequencies, cross, energy)` sum two patches' cross-spectrum and energy
/// over the channels. Leaves the first in the work's plane spectrum, and in `patch_energy` the
/// patches' sums of squares, which Parseval's theorem gives from the second.
template <typename PerBin>
KCF_INLINE void sum_channels(const Recipe& recipe, const Work& work, const PerBin& per_bin) {
  const Grid grid = recipe.grid;
  Floats energies = all(0.0F);
  for_lanes(grid.bins(), [&](int bin, int count) KCF_LAMBDA {
    const Frequencies at(grid, bin);
    Complexes cross = no_complexes();
    Floats energy = all(0.0F);
    per_bin(bin, count, at, cross, energy);
    store_bins(cross, work.plane_spectrum, bin, count);
    energy = IfThenElse(counting(0) < all(1.0F * count), energy, all(0.0F));
    energies = MulAdd(energy, multiplicity(grid, at.u), energies);
  });
  float total[1] = {lane_sum(energies)};
  team_sums(total);
  if (is_leader()) *work.scratch.patch_energy = total[0] / static_cast<float>(grid.cells());
}

/// Correlates the patch with `model`, which has a spectrum for each channel.
KCF_INLINE void correlate(const Recipe& recipe, const Work& work, const float* model) {
  const int bins = recipe.grid.bins();
  sum_channels(recipe, work,
               [&](int bin, int count, const Frequencies&, Complexes& cross, Floats& energy)
                   KCF_LAMBDA {
                     KCF_UNROLL_SOME
                     for (int channel = 0; channel < recipe.channels(); ++channel) {
                       const Complexes z = load_bins(work.spectra, channel * bins + bin, count);
                       const Complexes x = load_bins(model, channel * bins + bin, count);
                       cross = cross + times_conjugate(z, x);
                       energy += squared(z) + squared(x);
                     }
                   });
}

/// The spectrum of a Gaussian of height 1 at the origin, which is a Gaussian too.
KCF_INLINE void make_label(const Recipe& recipe, const Work& work) {
  const Grid grid = recipe.grid;
  const Vec2 box = box_cells(recipe, work.job->state);
  // A narrower one would not fit between the cells.
  const float sigma = fmaxf(recipe.filter.label_sigma * sqrtf(box.x * box.y), 0.6F);
  for_lanes(grid.bins(), [&](int bin, int count) KCF_LAMBDA {
    const Frequencies at(grid, bin);
    const Floats radius = squared({at.u * all(1.0F / grid.width), at.v * all(1.0F / grid.height)});
    const Floats decay = Max(radius * all(-2 * kPi * kPi * sigma * sigma), all(-25.0F));
    store(exponential(decay) * all(2 * kPi * sigma * sigma), work.model.label + bin, count);
  });
}

/// Centres the patch on the target by a shift of phase, which spares a second pass over the pixels,
/// and blends it into the mean patch. Leaves the autocorrelation that the filter is solved from.
KCF_INLINE void learn_patch(const Recipe& recipe, const Work& work) {
  const Grid grid = recipe.grid;
  const int bins = grid.bins();
  const Vec2 offset = work.progress->offset;
  const Blend blend(work, recipe.filter.learning_rate);
  sum_channels(
      recipe, work,
      [&](int bin, int count, const Frequencies& at, Complexes& cross, Floats& energy) KCF_LAMBDA {
        const Complexes shift =
            shift_factor(at.u, grid.width, offset.x) * shift_factor(at.v, grid.height, offset.y);
        KCF_UNROLL_SOME
        for (int channel = 0; channel < recipe.channels(); ++channel) {
          const int i = channel * bins + bin;
          const Complexes patch = load_bins(work.spectra, i, count) * shift;
          const Complexes mean = blend(load_bins(work.model.mean_patch, i, count), patch);
          store_bins(mean, work.model.mean_patch, i, count);
          cross.re += squared(recipe.filter.blend_solutions ? patch : mean);
        }
        energy = cross.re + cross.re;
      });
}

KCF_LANES_END

#endif
