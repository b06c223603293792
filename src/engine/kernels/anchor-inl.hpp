// Draws a box back to where it was given, whenever the target looks as it did then. A filter learns
// from its own estimates, so their errors would otherwise add up without bound.
#if defined(KCF_ENGINE_ANCHOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_ANCHOR_INL
#undef KCF_ENGINE_ANCHOR_INL
#else
#define KCF_ENGINE_ANCHOR_INL
#endif

#include "engine/kernels/alignment-inl.hpp"

KCF_LANES_BEGIN

/// The anchor's share of an estimate rises to `kAnchorPull` between these correlations.
constexpr float kAnchorLoose = 0.8F;
constexpr float kAnchorTight = 0.9F;
constexpr float kAnchorPull = 0.4F;

/// What the given box's cells say of the box at `offset` in the window number `hypothesis`.
KCF_INLINE Anchor find_anchor(const Recipe& recipe, const Work& work, int hypothesis, Vec2 offset) {
  const TargetState& state = work.job->state;
  const Alignment alignment(recipe.grid, work.model.given_grey, cells_of(work, hypothesis),
                            box_cells(recipe, state) * 0.5F, offset);
  const float similarity = (alignment.correlation() - kAnchorLoose) / (kAnchorTight - kAnchorLoose);
  if (similarity <= 0) return {alignment.correlation(), 0, {0, 0}, 0, 0};
  const Misalignment error = alignment.misalignment(cell_aspect(recipe, state));
  // Along an edge or round a disc, a step is all noise. None is believed past where it is linear.
  constexpr float kMostCells = 0.5F;
  constexpr float kMostChange = 0.1F;
  return {alignment.correlation(),
          kAnchorPull * fminf(similarity, 1),
          {clamped(error.shift.x, -kMostCells, kMostCells),
           clamped(error.shift.y, -kMostCells, kMostCells)},
          clamped(error.growth, -kMostChange, kMostChange),
          clamped(error.turn, -kMostChange, kMostChange)};
}

/// `pose` from the pyramid, with the anchor's share of its size and angle. The anchor was found in
/// the window around `searched`.
KCF_INLINE Pose anchored(const Recipe& recipe, Pose pose, const Pose& searched,
                         const Anchor& anchor) {
  // The pyramid's steps are coarse, and its bias is many times the scale filter's.
  const float pull = 2 * anchor.pull;
  if (recipe.pyramid.scales > 1) {
    pose.size = pose.size + (searched.size * (1 + anchor.growth) - pose.size) * pull;
  }
  if (recipe.pyramid.angles > 1) {
    pose.angle += (searched.angle + anchor.turn - pose.angle) * pull;
  }
  return pose;
}

KCF_INLINE void learn_anchor(const Recipe& recipe, const Work& work) {
  for_lanes(searches(work.operation) ? 0 : recipe.grid.cells(), [&](int i, int count) KCF_LAMBDA {
    store(load(work.scratch.cell_grey + i, count), work.model.given_grey + i, count);
  });
}

KCF_LANES_END

#endif
