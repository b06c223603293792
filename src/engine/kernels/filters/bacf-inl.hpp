// The background-aware correlation filter (BACF) of Galoogahi et al. 2017: a linear filter that is
// zero outside the target's box, so every shift of a wide window is a real negative example. Each
// round fits the label, near the last filter as in STRCF (Li et al. 2018), and then crops the
// filter.
#if defined(KCF_ENGINE_FILTERS_BACF_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FILTERS_BACF_INL
#undef KCF_ENGINE_FILTERS_BACF_INL
#else
#define KCF_ENGINE_FILTERS_BACF_INL
#endif

#include "engine/kernels/filters/spectra-inl.hpp"
#include "engine/kernels/schedule-inl.hpp"

KCF_LANES_BEGIN

KCF_INLINE void correlate_with_filter(const Recipe& recipe, const Work& work) {
  correlate(recipe, work, work.model.filter);
}

KCF_INLINE void clear_filter(const Recipe& recipe, const Work& work) {
  for_lanes(2 * recipe.grid.bins() * recipe.channels(),
            [&](int i, int count) KCF_LAMBDA { store(all(0.0F), work.model.filter + i, count); });
}

/// Leaves in the work's spectra the g that minimises |x . g - label|^2 + mu |g - filter|^2 for
/// the mean patch x. Each bin is a rank-one problem, which Sherman and Morrison's formula solves.
KCF_INLINE void fit_filter(const Recipe& recipe, const Work& work) {
  const int bins = recipe.grid.bins();
  const Model& model = work.model;
  const Floats mu = all(recipe.filter.regularisation * static_cast<float>(recipe.grid.cells()));
  for_lanes(bins, [&](int bin, int count) KCF_LAMBDA {
    Complexes response = no_complexes();
    Floats energy = mu;
    KCF_UNROLL_SOME
    for (int i = bin; i < recipe.channels() * bins; i += bins) {
      const Complexes x = load_bins(model.mean_patch, i, count);
      response = response + times_conjugate(x, load_bins(model.filter, i, count));
      energy += squared(x);
    }
    const Complexes gain =
        Complexes{load(model.label + bin, count) - response.re, response.im} * (all(1.0F) / energy);
    KCF_UNROLL_SOME
    for (int i = bin; i < recipe.channels() * bins; i += bins) {
      store_bins(load_bins(model.filter, i, count) + load_bins(model.mean_patch, i, count) * gain,
                 work.spectra, i, count);
    }
  });
}

/// The filter is a little larger than the box, so that it sees the target's outline.
constexpr float kFilterSize = 1.15F;

/// Cuts the filter in the work's features down to that size.
KCF_INLINE void crop_filter(const Recipe& recipe, const Work& work) {
  const Grid grid = recipe.grid;
  const Vec2 half = box_cells(recipe, work.job->state) * (0.5F * kFilterSize);
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    const Floats inside = coverage(counting(x), all(0.5F * grid.width), fmaxf(half.x, 1)) *
                          coverage(all(1.0F * y), all(0.5F * grid.height), fmaxf(half.y, 1));
    float* at = work.features + y * grid.width + x;
    KCF_UNROLL_SOME
    for (int channel = 0; channel < recipe.channels(); ++channel, at += work.feature_stride) {
      store(load(at, count) * inside, at, count);
    }
  });
}

KCF_INLINE void keep_filter(const Recipe& recipe, const Work& work) {
  for_lanes(recipe.grid.bins() * recipe.channels(), [&](int i, int count) KCF_LAMBDA {
    store_bins(load_bins(work.spectra, i, count), work.model.filter, i, count);
  });
}

struct Bacf {
  template <typename Runner>
  static KCF_SCHEDULE void respond(const Recipe& /*recipe*/, Runner& runner) {
    run<correlate_with_filter>(runner);
    runner.transform(Transform::inverse_plane);
  }

  template <typename Runner>
  static KCF_SCHEDULE void train(const Recipe& /*recipe*/, Runner& runner, bool first) {
    // Later frames start from the last filter, so one round keeps it converged.
    constexpr int kFirstRounds = 4;
    if (first) run<clear_filter>(runner);
    run<learn_patch>(runner);
    for (int round = 0; round < (first ? kFirstRounds : 1); ++round) {
      run<fit_filter>(runner);
      runner.transform(Transform::inverse_features);
      run<crop_filter>(runner);
      runner.transform(Transform::forward_features);
      run<keep_filter>(runner);
    }
  }
};

KCF_LANES_END

#endif
