// What a function needs that puts stages and transforms in order. It is a template on a runner,
// which carries them out on its jobs:
//
//   begin(phase)       says which part of the operation follows
//   run<stage>()       calls `stage(recipe, work)` for each team, in sync before and after
//   transform(which)   one of the Fourier transforms
//   run_network()      takes the jobs that need the network through it, and sets their proposals;
//                      false if it puts that off, and will begin the jobs again with them
//   publish()          the jobs' outputs are final, and the frames are read no more
//   keep_learners()    leaves out the jobs that learn nothing; false if none is left
#if defined(KCF_ENGINE_SCHEDULE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_SCHEDULE_INL
#undef KCF_ENGINE_SCHEDULE_INL
#else
#define KCF_ENGINE_SCHEDULE_INL
#endif

#include "engine/workspace.hpp"
#include "sampling/vector_lanes-inl.hpp"

KCF_LANES_BEGIN

/// Precedes a function that puts stages in order. It runs wherever the runner does.
#ifndef KCF_SCHEDULE
#define KCF_SCHEDULE KCF_INLINE
#endif

/// Has a runner call `kStage(recipe, work)` for each of its teams.
template <auto kStage, typename Runner>
KCF_SCHEDULE void run(Runner& runner) {
  runner.template run<kStage>();
}

KCF_LANES_END

#endif
