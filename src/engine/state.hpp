#pragma once

#include "engine/confidence.hpp"
#include "engine/fusion.hpp"
#include "engine/motion_prediction.hpp"
#include "engine/recipe.hpp"

// A target's state, and the rules that move it. Every engine runs these.

namespace kcf {

struct TargetState {
  Pose pose;
  Vec2 frame_size;
  Vec2 last_seen;      ///< Its centre when it was last tracked.
  Vec2 given_size;     ///< The size that the user last gave.
  Vec2 context;        ///< The search window's size over the box's. It never changes.
  Vec2 velocity;       ///< Smoothed, in pixels a frame.
  float mean_peak;     ///< The running mean of the filter's peak; 0 before the first update.
  float confidence;    ///< By the last frame alone. `Belief` gathers the frames.
  int frames_lost;     ///< 0 while the filter has a match.
  float given_inside;  ///< The share of the user's last box that lay in the frame.
  bool settled;        ///< Whether the last frame left the box as good as unchanged.
  NetworkState network{};
  MotionPrediction prediction{};

  /// From the middle of the window that it last learnt from to its centre there, in cells.
  Vec2 learnt_offset{0, 0};

  int allowed_glances = 0;  ///< By its last whole update,
  int glances = 0;          ///< and those since then.
};

KCF_HOST_DEVICE bool is_lost(const TargetState& state) { return state.frames_lost > 0; }

/// Forgets how the target moved, so that a tracked one's next window lies exactly at its pose.
KCF_HOST_DEVICE void clear_motion(TargetState& state) {
  state.velocity = {0, 0};
  state.prediction = {};
}

/// The share of the unturned box that lies in a frame of size `frame`.
KCF_HOST_DEVICE float share_inside(const Pose& pose, Vec2 frame) {
  const auto along = [](float centre, float side, float size) {
    return fmaxf(fminf(centre + side / 2, size) - fmaxf(centre - side / 2, 0), 0) /
           fminf(side, size);
  };
  return along(pose.centre.x, pose.size.x, frame.x) * along(pose.centre.y, pose.size.y, frame.y);
}

/// The same against the box that the user gave, in 0..1. Outside the frame, sampling smears the
/// border into streaks that match themselves well, and must not be believed or learnt.
KCF_HOST_DEVICE float visibility(const TargetState& state, const Pose& pose) {
  return fminf(share_inside(pose, state.frame_size) / fmaxf(state.given_inside, 1e-9F), 1);
}

constexpr float kMinContext = 1.6F;

inline TargetState first_state(const Recipe& recipe, const Pose& pose, Vec2 frame) {
  const float padding = recipe.window.padding * sqrtf(pose.size.x) * sqrtf(pose.size.y);
  const auto context = [&](float side) {
    const float wanted =
        fmaxf(recipe.window.side + padding / side, fminf(recipe.window.min_side / side, 8));
    // A long box needs room at its ends, and a thin one must still cover some cells.
    return clamped(wanted, kMinContext, 16);
  };
  return {pose,   frame, pose.centre, pose.size, {context(pose.size.x), context(pose.size.y)},
          {0, 0}, 0,     1,           0,         share_inside(pose, frame),
          true};
}

/// `state` after the user gave a new box. Its angle stays.
inline TargetState corrected(TargetState state, const Pose& pose) {
  state.given_inside = share_inside(pose, state.frame_size);
  state.settled = false;
  state.allowed_glances = 0;
  state.pose = {pose.centre, pose.size, state.pose.angle};
  state.last_seen = pose.centre;
  state.given_size = pose.size;
  state.network = {.countdown = state.network.countdown};
  // A stall that the user has corrected is made up for.
  if (state.frames_lost > 0 || state.prediction.frames_behind > 0) clear_motion(state);
  state.confidence = 1;
  state.frames_lost = 0;
  return state;
}

/// `state` in frames of another size.
inline TargetState scaled(TargetState state, Vec2 frame_size) {
  const Vec2 factor = frame_size / state.frame_size;
  for (Vec2* length : {&state.pose.centre, &state.pose.size, &state.last_seen, &state.given_size,
                       &state.velocity, &state.prediction.step, &state.prediction.offset}) {
    *length = *length * factor;
  }
  state.frame_size = frame_size;
  state.settled = false;
  return state;
}

/// The size of the box within its patch, in cells.
KCF_HOST_DEVICE Vec2 box_cells(const Recipe& recipe, const TargetState& state) {
  return recipe.grid.extent() / state.context;
}

/// The window around `pose`.
KCF_HOST_DEVICE Placement placement_of(const Recipe& recipe, const TargetState& state,
                                       const Pose& pose) {
  const Vec2 step = pose.size * state.context / (recipe.grid.extent() * kCell);
  if (pose.angle == 0) return {pose.centre, {step.x, 0}, {0, step.y}};
  return {pose.centre, rotated({step.x, 0}, pose.angle), rotated({0, step.y}, pose.angle)};
}

/// While a target is lost, its best guess may wander off. So every fourth search is where it was
/// last seen.
KCF_HOST_DEVICE bool looks_back(const TargetState& state) { return state.frames_lost % 4 == 3; }

/// The predicted pose, changed by that many of the pyramid's steps.
KCF_HOST_DEVICE Pose search_pose(const Recipe& recipe, const TargetState& state, float scale_steps,
                                 float angle_steps) {
  const float scale = scale_steps == 0 ? 1 : powf(recipe.pyramid.scale_step, scale_steps);
  const Vec2 ahead = state.velocity * recipe.window.velocity_prediction + state.prediction.offset;
  const Vec2 centre = looks_back(state) ? state.last_seen : state.pose.centre + ahead;
  return {centre, state.pose.size * scale,
          state.pose.angle + recipe.pyramid.angle_step * angle_steps};
}

/// The pose that the search tries as number `hypothesis`.
KCF_HOST_DEVICE Pose hypothesis_pose(const Recipe& recipe, const TargetState& state,
                                     int hypothesis) {
  const int scale_steps = hypothesis % recipe.pyramid.scales - recipe.pyramid.scales / 2;
  const int angle_steps = hypothesis / recipe.pyramid.scales - recipe.pyramid.angles / 2;
  return search_pose(recipe, state, scale_steps, angle_steps);
}

/// How the peak compares with the mean one, in 0..1, to the recipe's power.
KCF_HOST_DEVICE float peak_reliability(const Recipe& recipe, const TargetState& state, float peak) {
  if (state.mean_peak <= 0 || recipe.reliability_power == 0) return 1;
  return powf(clamped(peak / state.mean_peak, 0, 1), recipe.reliability_power);
}

/// A lost target is tracked again once its confidence has climbed a part of the way from the
/// threshold to 1, which keeps the status from flickering. With a threshold of 0 none is lost.
KCF_HOST_DEVICE float needed_confidence(float threshold, bool lost) {
  constexpr float kHysteresis = 0.08F;
  return lost ? threshold + kHysteresis * (1 - threshold) : threshold;
}

/// `pose`, with a box that touches the frame and has not just become tiny or far too large.
KCF_HOST_DEVICE Pose within_frame(Pose pose, Vec2 last_size, Vec2 frame) {
  constexpr float kMinSide = 4;
  pose.size = {
      clamped(pose.size.x, fminf(last_size.x, kMinSide), fmaxf(last_size.x, 1.5F * frame.x)),
      clamped(pose.size.y, fminf(last_size.y, kMinSide), fmaxf(last_size.y, 1.5F * frame.y))};
  const Vec2 half = pose.size * 0.5F - Vec2{fminf(pose.size.x, 1), fminf(pose.size.y, 1)} * 0.25F;
  pose.centre = {clamped(pose.centre.x, -half.x, frame.x + half.x),
                 clamped(pose.centre.y, -half.y, frame.y + half.y)};
  if (fabsf(pose.angle) > kPi) pose.angle -= copysignf(2 * kPi, pose.angle);
  return pose;
}

KCF_HOST_DEVICE bool nearly_equal(const Pose& a, const Pose& b) {
  const Vec2 moved = (a.centre - b.centre) / b.size;
  const Vec2 grown = (a.size - b.size) / b.size;
  return fabsf(moved.x) + fabsf(moved.y) + fabsf(grown.x) + fabsf(grown.y) +
             fabsf(a.angle - b.angle) <
         0.005F;
}

/// What scales the learning rates once a target has its new state. A doubtful match teaches little,
/// or else the model would learn its way to confidence in the background.
KCF_HOST_DEVICE float learning_weight(const TargetState& state) {
  if (state.frames_lost > 0) return 0;
  return clamped(state.confidence / 0.3F, 0, 1) *
         clamped(4 * visibility(state, state.pose) - 2.8F, 0, 1);
}

/// `state` after a frame in which the target was not found.
KCF_HOST_DEVICE TargetState as_lost(TargetState state, const Observation& seen) {
  const Pose last = state.pose;
  // The best guess follows the peak, since a target that only changed its looks is still there.
  if (!looks_back(state)) {
    state.pose =
        within_frame({seen.pose.centre, last.size, last.angle}, last.size, state.frame_size);
  }
  state.frames_lost = state.frames_lost % (1 << 30) + 1;
  state.velocity = state.velocity * 0.5F;
  state.prediction = {};
  state.settled = false;
  return state;
}

/// `state` for a target that is tracked, and at rest at `pose`.
inline TargetState placed(TargetState state, const Pose& pose) {
  state.pose = within_frame(pose, state.pose.size, state.frame_size);
  state.last_seen = state.pose.centre;
  clear_motion(state);
  state.frames_lost = 0;
  state.settled = false;
  return state;
}

/// `as_lost`, and if the window was in doubt, the next one tries another place on the predicted
/// path.
KCF_HOST_DEVICE TargetState as_missed(const Recipe& recipe, const TargetState& before,
                                      const Observation& seen) {
  TargetState state = as_lost(before, seen);
  if (!before.prediction.in_doubt) return state;
  state.prediction =
      prediction_after_miss(before.prediction, state.frames_lost,
                            state.last_seen - search_pose(recipe, state, 0, 0).centre);
  return state;
}

/// The target's state after a frame that gave `seen`.
KCF_HOST_DEVICE TargetState next_state(const Recipe& recipe, TargetState state,
                                       const Observation& seen) {
  state.confidence =
      confidence_from(confidence_terms(seen, state.mean_peak, visibility(state, seen.pose)));
  if (recipe.has_network()) state.confidence = fused_confidence(state.confidence, state.network);
  if (state.prediction.in_doubt && seen.peak < kMissedPeak * state.mean_peak) state.confidence = 0;
  const float needed = needed_confidence(recipe.lost_threshold, is_lost(state));
  const Pose last = state.pose;
  if (state.confidence < needed) return as_missed(recipe, state, seen);
  state.pose = within_frame(seen.pose, last.size, state.frame_size);
  const Vec2 moved = state.frames_lost == 0 ? state.pose.centre - last.centre : Vec2{0, 0};
  // A move on a weak peak may be a jump to something else, and says little about the velocity.
  const float reliability = peak_reliability(recipe, state, seen.peak);
  state.velocity = (state.velocity + moved * (reliability * reliability)) * 0.5F;
  state.mean_peak += (state.mean_peak > 0 ? 0.05F : 1) * (seen.peak - state.mean_peak);
  // Where a lost target turns up says nothing of its speed, unless it was sought on its predicted
  // path.
  if (state.frames_lost == 0 || state.prediction.in_doubt) {
    state.prediction = next_prediction(
        state.prediction,
        state.pose.centre - (state.frames_lost == 0 ? last.centre : state.last_seen),
        state.velocity * recipe.window.velocity_prediction, state.pose.size * state.context);
  }
  state.frames_lost = 0;
  state.last_seen = state.pose.centre;
  state.settled = nearly_equal(state.pose, last) && length_of(state.prediction.offset) == 0;
  return state;
}

}  // namespace kcf
