// The kernelised correlation filter (KCF) of Henriques et al. 2015, on spectra.
#if defined(KCF_ENGINE_FILTERS_KCF_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FILTERS_KCF_INL
#undef KCF_ENGINE_FILTERS_KCF_INL
#else
#define KCF_ENGINE_FILTERS_KCF_INL
#endif

#include "engine/kernels/filters/spectra-inl.hpp"
#include "engine/kernels/schedule-inl.hpp"

KCF_LANES_BEGIN

KCF_INLINE void correlate_with_mean(const Recipe& recipe, const Work& work) {
  correlate(recipe, work, work.model.mean_patch);
}

/// Both kernels are scaled by the number of features, so that one setting suits any grid.
KCF_INLINE float kernel_scale(const Recipe& recipe) {
  return 1 / static_cast<float>(recipe.grid.cells() * recipe.channels());
}

/// Replaces the correlation in the work's plane by the Gaussian kernel (eq. 31).
KCF_INLINE void apply_gaussian(const Recipe& recipe, const Work& work) {
  const Floats energy = all(*work.scratch.patch_energy);
  const Floats gain =
      all(-kernel_scale(recipe) / (recipe.filter.kernel_sigma * recipe.filter.kernel_sigma));
  for_lanes(recipe.grid.cells(), [&](int i, int count) KCF_LAMBDA {
    const Floats distance = Max(MulAdd(load(work.plane + i, count), all(-2.0F), energy), all(0.0F));
    store(exponential(distance * gain), work.plane + i, count);
  });
}

/// The kernel's spectrum at the bins from `bin`.
KCF_INLINE Complexes kernel_bins(const Recipe& recipe, const Work& work, int bin, int count) {
  const float scale = recipe.filter.kernel == Kernel::gaussian ? 1 : kernel_scale(recipe);
  return load_bins(work.plane_spectrum, bin, count) * all(scale);
}

/// Turns the kernel's spectrum into the response's (eq. 22).
KCF_INLINE void apply_filter(const Recipe& recipe, const Work& work) {
  for_lanes(recipe.grid.bins(), [&](int bin, int count) KCF_LAMBDA {
    const Floats alpha = load(work.model.filter + bin, count);
    store_bins(kernel_bins(recipe, work, bin, count) * alpha, work.plane_spectrum, bin, count);
  });
}

/// Kernel ridge regression (eq. 17). The label and the autocorrelation are even, so all is real.
KCF_INLINE void solve_filter(const Recipe& recipe, const Work& work) {
  const Blend blend(work, recipe.filter.learning_rate);
  for_lanes(recipe.grid.bins(), [&](int bin, int count) KCF_LAMBDA {
    const Floats kernel = Max(kernel_bins(recipe, work, bin, count).re, all(0.0F));
    const Floats alpha =
        load(work.model.label + bin, count) / (kernel + all(recipe.filter.regularisation));
    if (recipe.filter.blend_solutions) {
      blend.into(work.model.filter + bin, alpha, count);
    } else {
      store(alpha, work.model.filter + bin, count);
    }
  });
}

struct Kcf {
  template <typename Runner>
  static KCF_SCHEDULE void respond(const Recipe& recipe, Runner& runner) {
    run<correlate_with_mean>(runner);
    evaluate_kernel(recipe, runner);
    run<apply_filter>(runner);
    runner.transform(Transform::inverse_plane);
  }

  template <typename Runner>
  static KCF_SCHEDULE void train(const Recipe& recipe, Runner& runner, bool /*first*/) {
    run<learn_patch>(runner);
    evaluate_kernel(recipe, runner);
    run<solve_filter>(runner);
  }

  /// Turns the cross-spectrum of two patches into their kernel's.
  template <typename Runner>
  static KCF_SCHEDULE void evaluate_kernel(const Recipe& recipe, Runner& runner) {
    if (recipe.filter.kernel != Kernel::gaussian) return;
    runner.transform(Transform::inverse_plane);
    run<apply_gaussian>(runner);
    runner.transform(Transform::forward_plane);
  }
};

KCF_LANES_END

#endif
