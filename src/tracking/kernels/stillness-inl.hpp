// Holds a box whose content has not changed.
#if defined(KCF_TRACKING_STILLNESS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_TRACKING_STILLNESS_INL
#undef KCF_TRACKING_STILLNESS_INL
#else
#define KCF_TRACKING_STILLNESS_INL
#endif

#include "tracking/kernels/arithmetic-inl.hpp"

KCF_LANES_BEGIN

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

KCF_INLINE void learn_stillness(const Recipe& recipe, const Work& work) {
  for_lanes(work.progress->still ? 0 : recipe.grid.cells(), [&](int i, int count) KCF_LAMBDA {
    store(load(work.scratch.cell_grey + i, count), work.model.settled_grey + i, count);
  });
}

KCF_LANES_END

#endif
