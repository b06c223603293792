// From the responses to the pose where the target seems to be.
#if defined(KCF_TRACKING_PEAK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_TRACKING_PEAK_INL
#undef KCF_TRACKING_PEAK_INL
#else
#define KCF_TRACKING_PEAK_INL
#endif

#include "tracking/kernels/colour_score-inl.hpp"

KCF_LANES_BEGIN

/// The steps from the middle one of `size` places to number `index`.
KCF_INLINE float from_middle(int index, int size) {
  const int steps = index - size / 2;
  return static_cast<float>(steps);
}

/// Writes each position's score: the filter's response, mixed with the colour score.
KCF_INLINE void score_positions(const Recipe& recipe, const Work& work, const float* response) {
  const Grid grid = recipe.grid;
  float* score = work.scratch.score;
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    const Floats shifted = counting(x - grid.width / 2);
    const Floats column =
        IfThenElse(shifted < all(0.0F), shifted + all(1.0F * grid.width), shifted);
    const float* row = response + response_index(grid, grid.width / 2, y);
    store(gather(row, Min(truncated(column), all(grid.width - 1))), score + y * grid.width + x,
          count);
  });
  if (recipe.colour_mix > 0) {
    integrate_likelihood(grid, work.scratch.likelihood, work.scratch.integral);
    const Vec2 half = box_cells(recipe, work.job->state) * 0.5F;
    for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
      float* at = score + y * grid.width + x;
      const Floats colour = colour_score(grid, work.scratch.integral, half, x, y, count);
      const Floats mixed = mix(load(at, count), colour, all(recipe.colour_mix));
      const Floats distance = squared({counting(x - grid.width / 2) * all(2.0F / grid.width),
                                       all(from_middle(y, grid.height) * 2 / grid.height)});
      store(mixed * MulAdd(distance, all(-recipe.stay), all(1.0F)), at, count);
    });
  }
  team_sync();
}

/// The index of the highest of `size` values. `favourite` wins unless another is clearly higher, so
/// that a flat patch moves nothing.
KCF_INLINE int find_highest(const float* values, int size, int favourite) {
  float best = values[favourite] + 1e-4F;
  int index = favourite;
  for_lanes(size, [&](int first, int count) KCF_LAMBDA {
    if (lane_max(load(values + first, count)) <= best) return;
    for (int i = first; i < first + count; ++i) {
      if (values[i] > best) best = values[index = i];
    }
  });
  team_best(best, index);
  return index;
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

/// A response this high means that nothing changed, even if stronger features give a higher one.
constexpr float kExactMatch = 0.98F;

/// The best hypothesis's steps from the middle along one axis of the exhaustive search, refined by
/// its neighbours' responses. Those are `stride` floats away from `peak`.
KCF_INLINE float refine_hypothesis(const float* peak, int stride, int index, int size) {
  if (index == 0 || index == size - 1) return from_middle(index, size);
  // Around an exact match the responses form a lopsided cusp, where a parabola would invent a step.
  const float mismatch = clamped(10 * (kExactMatch - *peak), 0, 1);
  return from_middle(index, size) +
         mismatch * parabola_vertex(peak[-stride], *peak, peak[stride]).offset;
}

/// Whether the box's cells are as they were when it settled. Holding it then keeps the small biases
/// of the filters from adding up over a still scene. Slow changes add up until they are noticed.
KCF_INLINE bool is_still(const Recipe& recipe, const Work& work) {
  if (!work.job->state.settled) return false;
  const Grid grid = recipe.grid;
  const Vec2 half = box_cells(recipe, work.job->state) * 0.5F + Vec2{1, 1};
  const float* cell_grey = work.scratch.cell_grey + recipe.hypotheses() / 2 * work.scratch_stride;
  Floats parts[4] = {all(0.0F), all(0.0F), all(0.0F), all(0.0F)};
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    const Floats inside =
        coverage(counting(x), all(0.5F * grid.width), fminf(half.x, 0.5F * grid.width)) *
        coverage(all(1.0F * y), all(0.5F * grid.height), half.y);
    const Floats grey = load(cell_grey + y * grid.width + x, count);
    const Floats change = grey - load(work.model.settled_grey + y * grid.width + x, count);
    parts[0] += inside;
    parts[1] += inside * grey;
    parts[2] += inside * grey * grey;
    parts[3] += inside * change * change;
  });
  float sums[4] = {lane_sum(parts[0]), lane_sum(parts[1]), lane_sum(parts[2]), lane_sum(parts[3])};
  team_sums(sums);
  const float spread = fmaxf(sums[2] - sums[1] * sums[1] / sums[0], 0);
  return sums[3] <= 2e-4F * spread;
}

/// Starts the target's progress from its responses.
KCF_INLINE void locate(const Recipe& recipe, const Work& work) {
  const Grid grid = recipe.grid;
  const int cells = grid.cells();
  const int hypotheses = recipe.hypotheses();
  const int middle = hypotheses / 2;
  const int best = hypotheses == 1 || work.plane[middle * cells] >= kExactMatch
                       ? middle
                       : find_highest(work.plane, hypotheses * cells, middle * cells) / cells;
  const float* response = work.plane + best * cells;
  score_positions(recipe, work, response);
  const float* score = work.scratch.score;
  const bool still = is_still(recipe, work);
  const int centre = grid.height / 2 * grid.width + grid.width / 2;
  const int cell = still ? centre : find_highest(score, cells, centre);
  if (!is_leader()) return;

  const int x = cell % grid.width;
  const int y = cell / grid.width;
  const Peak top =
      refine_peak(grid, x, y, [&](int i, int j) KCF_LAMBDA { return score[j * grid.width + i]; });
  const Peak filter = refine_peak(
      grid, x, y, [&](int i, int j) KCF_LAMBDA { return response[response_index(grid, i, j)]; });
  const Vec2 offset = Vec2{from_middle(x, grid.width), from_middle(y, grid.height)} + top.offset;

  const TargetState& state = work.job->state;
  const float* peak = response + response_index(grid, x, y);
  Pose pose = search_pose(
      recipe, state, refine_hypothesis(peak, cells, best % recipe.scales, recipe.scales),
      refine_hypothesis(peak, recipe.scales * cells, best / recipe.scales, recipe.angles));
  pose.centre =
      placement_of(recipe, state, hypothesis_pose(recipe, state, best)).to_image(offset * kCell);

  Progress& progress = *work.progress;
  progress.still = still;
  progress.seen.pose = still ? state.pose : pose;
  progress.seen.peak = filter.height;
  // After an exhaustive search, the patch to learn from is sampled afresh at the pose.
  progress.offset = hypotheses == 1 && !still ? offset : Vec2{0, 0};
  progress.first = false;
}

KCF_LANES_END

#endif
