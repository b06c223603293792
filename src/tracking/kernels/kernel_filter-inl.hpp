// The kernelised correlation filter of Henriques et al. 2015, on spectra.
#if defined(KCF_TRACKING_KERNEL_FILTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_TRACKING_KERNEL_FILTER_INL
#undef KCF_TRACKING_KERNEL_FILTER_INL
#else
#define KCF_TRACKING_KERNEL_FILTER_INL
#endif

#include "tracking/kernels/arithmetic-inl.hpp"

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

/// Both kernels are scaled by the number of features, so that one setting suits any grid.
KCF_INLINE float kernel_scale(const Recipe& recipe) {
  return 1 / static_cast<float>(recipe.grid.cells() * recipe.channels());
}

/// Replaces the correlation in the work's plane by the Gaussian kernel (eq. 31).
KCF_INLINE void apply_gaussian(const Recipe& recipe, const Work& work) {
  const Floats energy = all(*work.scratch.patch_energy);
  const Floats gain = all(-kernel_scale(recipe) / (recipe.kernel_sigma * recipe.kernel_sigma));
  for_lanes(recipe.grid.cells(), [&](int i, int count) KCF_LAMBDA {
    const Floats distance = Max(MulAdd(load(work.plane + i, count), all(-2.0F), energy), all(0.0F));
    store(exponential(distance * gain), work.plane + i, count);
  });
}

/// The kernel's spectrum at the bins from `bin`.
KCF_INLINE Complexes kernel_bins(const Recipe& recipe, const Work& work, int bin, int count) {
  const float scale = recipe.filter == Filter::gaussian ? 1 : kernel_scale(recipe);
  return load_bins(work.plane_spectrum, bin, count) * all(scale);
}

/// Turns the kernel's spectrum into the response's (eq. 22).
KCF_INLINE void apply_filter(const Recipe& recipe, const Work& work) {
  for_lanes(recipe.grid.bins(), [&](int bin, int count) KCF_LAMBDA {
    const Floats alpha = load(work.model.filter + bin, count);
    store_bins(kernel_bins(recipe, work, bin, count) * alpha, work.plane_spectrum, bin, count);
  });
}

/// The spectrum of a Gaussian of height 1 at the origin, which is a Gaussian too.
KCF_INLINE void make_label(const Recipe& recipe, const Work& work) {
  const Grid grid = recipe.grid;
  const Vec2 box = box_cells(recipe, work.job->state);
  // A narrower one would not fit between the cells.
  const float sigma = fmaxf(recipe.label_sigma * sqrtf(box.x * box.y), 0.6F);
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
  const Blend blend(*work.progress, recipe.learning_rate);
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
          cross.re += squared(recipe.blend_solutions ? patch : mean);
        }
        energy = cross.re + cross.re;
      });
}

/// Kernel ridge regression (eq. 17). The label and the autocorrelation are even, so all is real.
KCF_INLINE void solve_filter(const Recipe& recipe, const Work& work) {
  const Blend blend(*work.progress, recipe.learning_rate);
  for_lanes(recipe.grid.bins(), [&](int bin, int count) KCF_LAMBDA {
    const Floats kernel = Max(kernel_bins(recipe, work, bin, count).re, all(0.0F));
    const Floats alpha =
        load(work.model.label + bin, count) / (kernel + all(recipe.regularisation));
    if (recipe.blend_solutions) {
      blend.into(work.model.filter + bin, alpha, count);
    } else {
      store(alpha, work.model.filter + bin, count);
    }
  });
}

KCF_LANES_END

#endif
