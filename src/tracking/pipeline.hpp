#pragma once

#include "tracking/recipe.hpp"

// The order of a tracking step, for every engine. `Runner` carries out the parts on its targets:
//
//   run(stage)                  a stage from kernels/stages-inl.hpp
//   use_patches(stride, teams)  says how many patches a target has, and how many stages work on
//   forward_features(), inverse_features(), forward_plane(), inverse_plane()
//   publish()                   the targets' new states are final, and the frame is read no more

#ifdef __CUDACC__
#define KCF_RUNNER_INLINE __device__ __forceinline__
#else
#define KCF_RUNNER_INLINE inline
#endif

namespace kcf {

enum class Stage {
  describe_first,
  describe_search,
  describe_found,
  correlate,
  apply_gaussian,
  apply_filter,
  locate,
  examine,
  decide,
  remember,  // From here on, the stages skip a target that learns nothing from this frame.
  learn_patch,
  solve_filter,
  fit_filter,
  confine_filter,
  keep_filter
};

/// Turns the cross-spectrum of two patches into their kernel's (Henriques et al. 2015, eq. 31).
template <typename Runner>
KCF_RUNNER_INLINE void evaluate_kernel(const Recipe& recipe, Runner& runner) {
  if (recipe.filter != Filter::gaussian) return;
  runner.inverse_plane();
  runner.run(Stage::apply_gaussian);
  runner.forward_plane();
}

/// Leaves each hypothesis's response in its plane.
template <typename Runner>
KCF_RUNNER_INLINE void search(const Recipe& recipe, Runner& runner) {
  runner.use_patches(recipe.hypotheses(), recipe.hypotheses());
  runner.run(Stage::describe_search);
  runner.forward_features();
  runner.run(Stage::correlate);
  evaluate_kernel(recipe, runner);
  if (recipe.filter != Filter::background_aware) runner.run(Stage::apply_filter);
  runner.inverse_plane();
}

template <typename Runner>
KCF_RUNNER_INLINE void train(const Recipe& recipe, Runner& runner, int rounds) {
  runner.run(Stage::learn_patch);
  if (recipe.filter != Filter::background_aware) {
    evaluate_kernel(recipe, runner);
    runner.run(Stage::solve_filter);
    return;
  }
  for (int round = 0; round < rounds; ++round) {
    runner.run(Stage::fit_filter);
    runner.inverse_features();
    runner.run(Stage::confine_filter);
    runner.forward_features();
    runner.run(Stage::keep_filter);
  }
}

/// Learns new targets if `first`, else finds known ones and learns from what it found.
template <typename Runner>
KCF_RUNNER_INLINE void step(const Recipe& recipe, Runner& runner, bool first) {
  if (!first) {
    search(recipe, runner);
    runner.use_patches(recipe.hypotheses(), 1);
    runner.run(Stage::locate);
  }
  runner.use_patches(1, 1);
  // After a search on one patch, that patch also serves for training.
  if (first || recipe.hypotheses() > 1) {
    runner.run(first ? Stage::describe_first : Stage::describe_found);
    runner.forward_features();
  }
  runner.run(Stage::examine);
  if (!first) runner.run(Stage::decide);
  runner.publish();
  runner.run(Stage::remember);
  // Later frames start from the last filter, so one round keeps it converged.
  train(recipe, runner, first ? 4 : 1);
}

}  // namespace kcf
