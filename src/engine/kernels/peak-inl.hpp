// From the responses to the pose where the target seems to be.
#if defined(KCF_ENGINE_PEAK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_PEAK_INL
#undef KCF_ENGINE_PEAK_INL
#else
#define KCF_ENGINE_PEAK_INL
#endif

#include "engine/kernels/anchor-inl.hpp"
#include "engine/kernels/colour/score-inl.hpp"
#include "engine/kernels/likeness-inl.hpp"
#include "engine/kernels/scale/pyramid-inl.hpp"
#include "engine/kernels/stillness-inl.hpp"

KCF_LANES_BEGIN

/// The responses to the positions of the grid from (x, y).
KCF_INLINE Floats centred(Grid grid, const float* response, int x, int y) {
  const Floats shifted = counting(x - grid.width / 2);
  const Floats column = IfThenElse(shifted < all(0.0F), shifted + all(1.0F * grid.width), shifted);
  return gather(response + response_index(grid, grid.width / 2, y),
                Min(truncated(column), all(grid.width - 1)));
}

/// Writes each position's score: the filter's response, mixed with the colour score, less the
/// displacement penalty.
KCF_INLINE void score_positions(const Recipe& recipe, const Work& work, const float* response) {
  const Grid grid = recipe.grid;
  const bool by_colour = recipe.colour.weight > 0;
  if (by_colour) integrate_likelihood(grid, work.scratch.likelihood, work.scratch.integral);
  const Vec2 half = box_cells(recipe, work.job->state) * 0.5F;
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    Floats score = centred(grid, response, x, y);
    if (by_colour) {
      score = mix(score, colour_score(grid, work.scratch.integral, half, x, y, count),
                  all(recipe.colour.weight));
    }
    const Floats distance = squared({counting(x - grid.width / 2) * all(2.0F / grid.width),
                                     all(from_middle(y, grid.height) * 2 / grid.height)});
    const Floats prior = MulAdd(distance, all(-recipe.window.displacement_penalty), all(1.0F));
    store(score * Max(prior, all(0.0F)), work.scratch.score + y * grid.width + x, count);
  });
  team_sync();
}

/// Writes the job's optional output.
KCF_INLINE void report_responses(const Recipe& recipe, const Work& work) {
  const Grid grid = recipe.grid;
  const Job& job = *work.job;
  if (job.response_map == nullptr) return;
  for (int plane = 0; plane < recipe.hypotheses() * grid.cells(); plane += grid.cells()) {
    for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
      store(centred(grid, work.plane + plane, x, y), job.response_map + plane + y * grid.width + x,
            count);
    });
  }
}

/// The top of a peak at (x, y), given `value(x, y)` for the positions of `grid`.
struct Peak {
  Vec2 offset;
  float height;
};

template <typename Value>
KCF_INLINE Peak refine_peak(Grid grid, int x, int y, const Value& value) {
  const float middle = value(x, y);
  const Vertex flat{0, 0};
  const Vertex across = x > 0 && x < grid.width - 1
                            ? gaussian_vertex(value(x - 1, y), middle, value(x + 1, y))
                            : flat;
  const Vertex down = y > 0 && y < grid.height - 1
                          ? gaussian_vertex(value(x, y - 1), middle, value(x, y + 1))
                          : flat;
  return {{across.offset, down.offset}, middle + across.rise + down.rise};
}

/// The highest score outside the box at the position (column, row).
KCF_INLINE float rival_score(Grid grid, const float* score, Vec2 box, int column, int row) {
  Floats highest = all(0.0F);
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    const Floats outside = Max(Abs(counting(x - column)) - all(fmaxf(0.5F * box.x, 2)),
                               all(fabsf(static_cast<float>(y - row)) - fmaxf(0.5F * box.y, 2)));
    const Floats value = load(score + y * grid.width + x, count);
    highest = Max(highest, IfThenElse(outside > all(0.0F), value, all(0.0F)));
  });
  float best = lane_max(highest);
  int unused = 0;
  team_best(best, unused);
  return best;
}

/// Starts the job's observation and progress from its responses.
KCF_INLINE void locate(const Recipe& recipe, const Work& work) {
  const Grid grid = recipe.grid;
  const int cells = grid.cells();
  const int best = best_hypothesis(recipe, work);
  const float* response = work.plane + best * cells;
  report_responses(recipe, work);
  score_positions(recipe, work, response);
  const float* score = work.scratch.score;
  const bool still = is_still(recipe, work);
  const int centre = grid.height / 2 * grid.width + grid.width / 2;
  const int cell = still ? centre : find_highest(score, cells, centre);

  const int x = cell % grid.width;
  const int y = cell / grid.width;
  const Peak top =
      refine_peak(grid, x, y, [&](int i, int j) KCF_LAMBDA { return score[j * grid.width + i]; });
  const Vec2 found = Vec2{from_middle(x, grid.width), from_middle(y, grid.height)} + top.offset;
  Anchor anchor = find_anchor(recipe, work, best, found);
  if (still) anchor.pull = 0;
  const bool measures = work.operation == Operation::track && !still;
  const Likeness likeness = measures ? find_likeness(recipe, work, best, found) : Likeness{1, 1};
  const float rival = rival_score(grid, score, box_cells(recipe, work.job->state), x, y);
  if (!is_leader()) return;

  const Peak filter = refine_peak(
      grid, x, y, [&](int i, int j) KCF_LAMBDA { return response[response_index(grid, i, j)]; });
  // The anchor moves what is learnt. After a pyramid that is a patch at the pose, so it moves both.
  const Vec2 offset = found + anchor.shift * anchor.pull;
  const Vec2 reported = recipe.hypotheses() == 1 ? found : offset;

  const TargetState& state = work.job->state;
  Pose pose = refined_pose(recipe, state, best, response + response_index(grid, x, y));
  const Pose searched = hypothesis_pose(recipe, state, best);
  pose = anchored(recipe, pose, searched, anchor);
  pose.centre = placement_of(recipe, state, searched).to_image(reported * kCell);

  Observation& seen = work.job->seen;
  seen = {};
  seen.pose = still ? state.pose : pose;
  seen.peak = filter.height;
  seen.given_likeness = anchor.likeness;
  seen.box_likeness = likeness.box;
  seen.window_likeness = likeness.window;
  seen.blank = likeness.blank;
  seen.score = top.height;
  seen.rival_score = rival;
  work.progress->still = still;
  work.progress->glance =
      still || (state.glances < state.allowed_glances && likeness.box > recipe.glance.likeness);
  work.progress->anchor = anchor;
  // After a pyramid, the patch to learn from is sampled afresh at the pose.
  work.progress->offset = recipe.hypotheses() == 1 && !still ? offset : Vec2{0, 0};
}

KCF_LANES_END

#endif
