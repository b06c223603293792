// How much a window has changed since the last one that was learnt from. That tells a cut, a box
// that moves with the background, and how soon the network is needed.
#if defined(KCF_ENGINE_LIKENESS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_LIKENESS_INL
#undef KCF_ENGINE_LIKENESS_INL
#else
#define KCF_ENGINE_LIKENESS_INL
#endif

#include "engine/kernels/alignment-inl.hpp"

KCF_LANES_BEGIN

/// The members of `Observation` with these names.
struct Likeness {
  float box;
  float window;
  bool blank = false;
};

/// For the box at `offset` in the window number `hypothesis`.
KCF_INLINE Likeness find_likeness(const Recipe& recipe, const Work& work, int hypothesis,
                                  Vec2 offset) {
  const TargetState& state = work.job->state;
  const auto aligned = [&](Vec2 half) KCF_LAMBDA {
    return Alignment(recipe.grid, work.model.settled_grey, cells_of(work, hypothesis), half,
                     offset - state.learnt_offset, state.learnt_offset);
  };
  const float box = aligned(box_cells(recipe, state) * 0.5F).correlation();
  const Alignment window = aligned(recipe.grid.extent());
  return {box, window.correlation(), window.is_blank()};
}

KCF_LANES_END

#endif
