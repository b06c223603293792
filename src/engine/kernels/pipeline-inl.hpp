// A job's way through an operation, for every engine: the stages, and at the end their order. The
// engine that includes this first defines `sample_patch` and `bin_gradients`, which suit one kind
// of processor each.
#if defined(KCF_ENGINE_PIPELINE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_PIPELINE_INL
#undef KCF_ENGINE_PIPELINE_INL
#else
#define KCF_ENGINE_PIPELINE_INL
#endif

#include "engine/kernels/features/features-inl.hpp"
#include "engine/kernels/filters/filters-inl.hpp"
#include "engine/kernels/fusion-inl.hpp"
#include "engine/kernels/peak-inl.hpp"
#include "engine/kernels/scale/scale_filter-inl.hpp"
#include "engine/kernels/templates-inl.hpp"

KCF_LANES_BEGIN

/// The window that `describe` samples: one of a search's, the one that it found, or the given box.
KCF_INLINE Placement window_of(const Recipe& recipe, const Work& work) {
  const TargetState& state = work.job->state;
  if (work.phase == Phase::describe_search) {
    return placement_of(recipe, state, hypothesis_pose(recipe, state, work.hypothesis));
  }
  return placement_of(recipe, state, searches(work.operation) ? work.job->seen.pose : state.pose);
}

/// Stands in for `locate` and `decide` where the box is given.
KCF_INLINE void accept_box(const Work& work) {
  if (!is_leader()) return;
  work.progress->offset = {0, 0};
  work.progress->weight = 1;
  work.progress->confident = true;
  work.progress->still = work.progress->glance = false;
}

/// Turns the patch into features.
KCF_INLINE void describe_patch(const Recipe& recipe, const Work& work) {
  if (!searches(work.operation)) accept_box(work);
  reduce_patch(recipe.grid, work.scratch);
  team_sync();
  if (work.operation == Operation::start) {
    make_label(recipe, work);
    // The first features are already masked by their own colours.
    count_colours(recipe, work);
    learn_colours(recipe, work);
    team_sync();
  }
  write_features(recipe, work);
}

/// Samples a window, and turns it into features.
KCF_INLINE void describe(const Recipe& recipe, const Work& work) {
  sample_patch(work.job->image, window_of(recipe, work), recipe.grid, work.scratch.patch);
  team_sync();
  describe_patch(recipe, work);
}

/// Takes a close look at the box: its colours, its edges and its scale samples.
KCF_INLINE void measure_box(const Recipe& recipe, const Work& work) {
  if (work.operation != Operation::start) count_colours(recipe, work);
  describe_scale_samples(recipe, work);
  team_sync();
  correlate_scale_samples(recipe, work);
}

/// Completes the observation, moves the target, and sets how much the later stages learn.
KCF_INLINE void decide(const Recipe& recipe, const Work& work) {
  find_scale_shifts(recipe, work);
  float sums[kEdgeSums + 2];
  compare_edges(work, sums);
  compare_colours(work, sums[kEdgeSums], sums[kEdgeSums + 1]);
  team_sums(sums);
  if (!is_leader()) return;

  Progress& progress = *work.progress;
  TargetState& state = work.job->state;
  Observation& seen = work.job->seen;
  seen.first_similarity =
      cosine_similarity(sums[kFirstProduct], sums[kOwnSquare], sums[kFirstSquare]);
  seen.confident_similarity =
      cosine_similarity(sums[kConfidentProduct], sums[kOwnSquare], sums[kConfidentSquare]);
  seen.colour_overlap = sums[kEdgeSums];
  seen.colour_contrast = fmaxf(sums[kEdgeSums + 1], 0);
  seen.jump =
      length_of((seen.pose.centre - search_pose(recipe, state, 0, 0).centre) / state.pose.size);
  const float reliability = peak_reliability(recipe, state, seen.peak);
  if (measured_axes(recipe, work) > 0) {
    const float in_view = clamped(2 * visibility(state, seen.pose) - 1, 0, 1);
    seen.pose = rescaled(recipe, work, seen.pose, reliability * in_view);
  }
  state = next_state(recipe, state, seen);
  if (recipe.belief.enabled) work.job->belief.update(recipe.belief, state, seen);
  // A held box shows nothing new, and may lag a little behind a slow target.
  progress.weight = progress.glance ? 0
                                    : work.job->rate * reliability * learning_weight(state) *
                                          static_cast<float>(1 + state.glances);
  if (!progress.glance) {
    state.allowed_glances = progress.weight > 0 ? allowed_glances(recipe, work) : 0;
    state.glances = 0;
  } else if (!progress.still) {
    ++state.glances;
  }
  // The cells to compare with are kept along with what is learnt.
  if (progress.weight == 0 && !progress.still) state.settled = false;
  progress.confident = state.confidence > kConfident;
  if (progress.weight > 0) state.learnt_offset = progress.offset;
}

/// Learns all but the translation filter.
KCF_INLINE void learn_box(const Recipe& recipe, const Work& work) {
  if (work.operation != Operation::start) learn_colours(recipe, work);
  learn_scale_filter(recipe, work);
  learn_stillness(recipe, work);
  learn_anchor(recipe, work);
  learn_templates(work);
}

template <typename Runner>
KCF_SCHEDULE void transform_window(Phase phase, Runner& runner) {
  runner.begin(phase);
  run<describe>(runner);
  runner.transform(Transform::forward_features);
}

template <typename Runner>
KCF_SCHEDULE void run_operation(Operation operation, const Recipe& recipe, Runner& runner) {
  if (operation == Operation::start && !consult_network<calibrate_network>(recipe, runner)) return;
  transform_window(first_phase(operation), runner);
  if (operation == Operation::start) {
    runner.publish();
  } else {
    runner.begin(Phase::correlate);
    with_filter(recipe, [&](auto filter) KCF_LAMBDA { filter.respond(recipe, runner); });
    runner.begin(Phase::locate);
    run<locate>(runner);
    if (operation == Operation::probe) return runner.publish();
    if (!consult_network<fuse>(recipe, runner)) return;
    // After a search in one window, its features also serve for learning.
    if (recipe.hypotheses() > 1) transform_window(Phase::describe_box, runner);
  }
  runner.begin(Phase::measure);
  run<measure_box>(runner);
  if (operation == Operation::track) {
    run<decide>(runner);
    runner.publish();
  }

  if (!runner.keep_learners()) return;
  runner.begin(Phase::learn);
  run<learn_box>(runner);
  runner.begin(Phase::train);
  with_filter(recipe, [&](auto filter) KCF_LAMBDA {
    filter.train(recipe, runner, operation == Operation::start);
  });
}

KCF_LANES_END

#endif
