// Holds a box whose content has not changed.
#if defined(KCF_ENGINE_STILLNESS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_STILLNESS_INL
#undef KCF_ENGINE_STILLNESS_INL
#else
#define KCF_ENGINE_STILLNESS_INL
#endif

#include "engine/kernels/alignment-inl.hpp"

KCF_LANES_BEGIN

/// Whether the box's cells are as they were when it settled, but for noise. Holding it then keeps
/// the small biases of the filters from adding up over a still scene. Slow changes add up until
/// they are noticed.
KCF_INLINE bool is_still(const Recipe& recipe, const Work& work) {
  // Shares of the cells' variance: a change that is nothing, and the most that may be noise.
  constexpr float kNoChange = 2e-4F;
  constexpr float kMostNoise = 0.1F;
  // Of white noise, four kinds of motion explain more than this many cells' worth once in 20,000
  // frames: it is chi-squared with four degrees of freedom.
  constexpr float kChanceMotion = 25;

  const TargetState& state = work.job->state;
  if (!state.settled) return false;
  const Alignment alignment(recipe.grid, work.model.settled_grey,
                            cells_of(work, recipe.hypotheses() / 2),
                            box_cells(recipe, state) * 0.5F + Vec2{1, 1}, {0, 0});
  if (alignment.change() <= kNoChange * alignment.spread()) return true;
  if (alignment.change() > kMostNoise * alignment.spread()) return false;
  return alignment.misalignment(cell_aspect(recipe, state)).explained * alignment.cells() <=
         kChanceMotion * alignment.residual();
}

KCF_INLINE void learn_stillness(const Recipe& recipe, const Work& work) {
  for_lanes(recipe.grid.cells(), [&](int i, int count) KCF_LAMBDA {
    store(load(work.scratch.cell_grey + i, count), work.model.settled_grey + i, count);
  });
}

KCF_LANES_END

#endif
