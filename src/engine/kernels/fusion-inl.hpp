// Fuses the network's boxes with the filter's scores. The two fail differently: the filter drifts
// in size and centre, and the network jumps to distractors. docs/method/hybrid.md has the
// equations.
#if defined(KCF_ENGINE_FUSION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FUSION_INL
#undef KCF_ENGINE_FUSION_INL
#else
#define KCF_ENGINE_FUSION_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"
#include "engine/kernels/schedule-inl.hpp"
#include "engine/network_schedule.hpp"
#include "network/decode.hpp"

KCF_LANES_BEGIN

/// The share of the filter's score in a candidate's rank.
constexpr float kFilterVote = 0.45F;

/// How far a pass moves the centre and the size towards the best candidate's.
constexpr float kCentreRate = 0.3F;
constexpr float kSizeRate = 0.38F;

/// A pass after n frames counts as n to this power passes, for n up to `kMostFrames`.
constexpr float kCatchUpPower = 0.35F;
constexpr int kMostFrames = 6;

/// Opinions this far apart, as a share of the box, are not averaged: the candidate's centre holds.
constexpr float kJumpDistance = 0.25F;

/// The offset from the filter's peak that is kept at most, and what is left of it after a frame.
constexpr float kMaxOffset = 0.4F;
constexpr float kOffsetDecay = 0.85F;

/// The share of the network's error on the first box that is taken off its later sizes.
constexpr float kCalibration = 0.5F;

/// The point's place in the search window, in cells from its middle.
KCF_INLINE Vec2 cells_to(const Placement& window, Vec2 point) {
  return window.to_patch(point) * (1.0F / kCell);
}

/// The filter's score at such a place; 0 outside the window.
KCF_INLINE float score_at(Grid grid, const float* score, Vec2 place) {
  const float x = place.x - from_middle(0, grid.width);
  const float y = place.y - from_middle(0, grid.height);
  const bool inside = x >= 0 && x < grid.extent().x - 1 && y >= 0 && y < grid.extent().y - 1;
  if (!inside) return 0;
  const float* at = score + static_cast<int>(y) * grid.width + static_cast<int>(x);
  const auto between = [](float a, float b, float position)
                           KCF_LAMBDA { return a + (b - a) * (position - floorf(position)); };
  return between(between(at[0], at[1], x), between(at[grid.width], at[grid.width + 1], x), y);
}

/// Intersection over union, whatever the pose's angle.
KCF_INLINE float overlap_with(const network::Candidate& box, const Pose& pose) {
  const auto shared = [](float apart, float a, float b) KCF_LAMBDA {
    return clamped(0.5F * (a + b) - fabsf(apart), 0, fminf(a, b));
  };
  const float area = shared(box.centre.x - pose.centre.x, box.size.x, pose.size.x) *
                     shared(box.centre.y - pose.centre.y, box.size.y, pose.size.y);
  return clamped(area / (box.size.x * box.size.y + pose.size.x * pose.size.y - area), 0, 1);
}

/// The network's proposal with the highest `rank_of(candidate, its windowed score)`.
template <typename Rank>
KCF_INLINE network::Candidate best_candidate(const Recipe& recipe, const Work& work,
                                             const Rank& rank_of) {
  const network::Job asked = network_job(recipe, work);
  const network::Constants constants =
      network::constants_of(recipe.network.version, asked.search_grid);
  const auto candidate = [&](int cell) KCF_LAMBDA {
    return network::decode(constants, asked.centre, asked.size, *work.progress->proposals, cell);
  };
  float best = -1;
  int winner = constants.grid / 2 * (constants.grid + 1);
  for_each(constants.cells(), [&](int cell) KCF_LAMBDA {
    const network::Candidate box = candidate(cell);
    const float rank = rank_of(box, network::windowed_score(constants, box));
    if (rank > best) {
      best = rank;
      winner = cell;
    }
  });
  team_best(best, winner);
  return candidate(winner);
}

/// The network has its own idea of where an object ends. Its box on the first frame shows how that
/// differs from the user's.
KCF_INLINE void calibrate_network(const Recipe& recipe, const Work& work) {
  const network::Candidate box = best_candidate(
      recipe, work, [](const network::Candidate&, float own) KCF_LAMBDA { return own; });
  if (!is_leader()) return;
  const auto factor = [](float ratio)
                          KCF_LAMBDA { return powf(clamped(ratio, 1 / 1.5F, 1.5F), kCalibration); };
  const Vec2 ratio = work.job->state.pose.size / box.size;
  work.model.network_size_factors[0] = factor(ratio.x);
  work.model.network_size_factors[1] = factor(ratio.y);
}

/// `pose` after a step towards the network's box, which last had a say so many `frames` ago.
KCF_INLINE Pose towards(Pose pose, const network::Candidate& box, int frames) {
  const float passes = powf(static_cast<float>(frames), kCatchUpPower);
  const Vec2 apart = (box.centre - pose.centre) / (pose.size * kJumpDistance);
  const float agreement = clamped(1 - apart.x * apart.x - apart.y * apart.y, 0, 1);
  const float centre_step = 1 - powf(1 - kCentreRate, passes) * agreement;
  const float size_step = (1 - powf(1 - kSizeRate, passes)) * box.penalty * box.score;
  pose.centre = pose.centre + (box.centre - pose.centre) * centre_step;
  pose.size = pose.size + (box.size - pose.size) * size_step;
  return pose;
}

/// Corrects the pose that `locate` found, by this frame's pass or by what is left of the last one.
KCF_INLINE void fuse(const Recipe& recipe, const Work& work) {
  TargetState& state = work.job->state;
  const Placement window = placement_of(recipe, state, search_pose(recipe, state, 0, 0));
  const bool asked = work.progress->proposals != nullptr;
  const auto rank_of = [&](const network::Candidate& box, float own) KCF_LAMBDA {
    const float filter = score_at(recipe.grid, work.scratch.score, cells_to(window, box.centre));
    return own + kFilterVote * (filter - own);
  };
  network::Candidate box = asked ? best_candidate(recipe, work, rank_of) : network::Candidate{};
  if (!is_leader()) return;

  NetworkState& memory = state.network;
  memory.countdown = memory.countdown > 1 ? memory.countdown - 1 : recipe.network.interval;
  if (work.progress->still) return;
  if (memory.frames_since_pass < kMostFrames) ++memory.frames_since_pass;
  Pose& pose = work.job->seen.pose;
  const Vec2 peak = pose.centre;
  memory.offset = memory.offset * kOffsetDecay;
  pose.centre = peak + memory.offset * pose.size;
  memory.change = asked ? 0 : memory.change + 1 - work.job->seen.box_likeness;
  if (!asked) return;

  const float* factors = work.model.network_size_factors;
  box.size = box.size * Vec2{factors[0], factors[1]};
  memory.odds = log_odds(box.score);
  memory.overlap = overlap_with(box, pose);
  pose = towards(pose, box, memory.frames_since_pass);
  memory.frames_since_pass = 0;
  // The filter learns at its own peak, which keeps it sharp, unless the target is elsewhere.
  memory.offset = (pose.centre - peak) / pose.size;
  if (fabsf(memory.offset.x) + fabsf(memory.offset.y) < kMaxOffset) return;
  memory.offset = {0, 0};
  const Vec2 place = cells_to(window, pose.centre);
  const Vec2 reach = recipe.grid.extent() * 0.5F - Vec2{1, 1};
  work.progress->offset = {clamped(place.x, -reach.x, reach.x),
                           clamped(place.y, -reach.y, reach.y)};
}

/// Runs the network, if the recipe has one, and then `kStage`. False if the jobs are to stop here.
template <auto kStage, typename Runner>
KCF_SCHEDULE bool consult_network(const Recipe& recipe, Runner& runner) {
  if (!recipe.has_network()) return true;
  if (!runner.run_network()) return false;
  run<kStage>(runner);
  return true;
}

KCF_LANES_END

#endif
