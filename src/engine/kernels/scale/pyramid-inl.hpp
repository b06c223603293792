// The scale pyramid (SAMF, Li and Zhu 2014): the translation filter runs on a window for each scale
// and angle, which is a hypothesis, and the highest response wins.
#if defined(KCF_ENGINE_SCALE_PYRAMID_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_SCALE_PYRAMID_INL
#undef KCF_ENGINE_SCALE_PYRAMID_INL
#else
#define KCF_ENGINE_SCALE_PYRAMID_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"

KCF_LANES_BEGIN

/// A response this high means that nothing changed, even if stronger features give a higher one.
constexpr float kExactMatch = 0.98F;

/// The best hypothesis's steps from the middle along one axis of the pyramid, refined by
/// its neighbours' responses. Those are `stride` floats away from `peak`.
KCF_INLINE float refine_hypothesis(const float* peak, int stride, int index, int size) {
  if (index == 0 || index == size - 1) return from_middle(index, size);
  // Around an exact match the responses form a lopsided cusp, where a parabola would invent a step.
  const float mismatch = clamped(10 * (kExactMatch - *peak), 0, 1);
  return from_middle(index, size) +
         mismatch * parabola_vertex(peak[-stride], *peak, peak[stride]).offset;
}

KCF_INLINE int best_hypothesis(const Recipe& recipe, const Work& work) {
  const int cells = recipe.grid.cells();
  const int middle = recipe.hypotheses() / 2;
  if (recipe.hypotheses() == 1 || work.plane[middle * cells] >= kExactMatch) return middle;
  return find_highest(work.plane, recipe.hypotheses() * cells, middle * cells) / cells;
}

/// The size and angle near hypothesis `best`, whose response has its top at `peak`.
KCF_INLINE Pose refined_pose(const Recipe& recipe, const TargetState& state, int best,
                             const float* peak) {
  const int cells = recipe.grid.cells();
  const int scales = recipe.pyramid.scales;
  return search_pose(recipe, state, refine_hypothesis(peak, cells, best % scales, scales),
                     refine_hypothesis(peak, scales * cells, best / scales, recipe.pyramid.angles));
}

KCF_LANES_END

#endif
