#pragma once

#include "sampling/geometry.hpp"

// Keeps a target in the search window when it moves faster than the smoothed velocity allows for,
// and when a recorder repeats frames in place of those it dropped. A slow or erratic target gets no
// offset, so none of this touches it.

namespace kcf {

/// All zeros for a target at rest.
struct MotionPrediction {
  Vec2 step;          ///< The last move, in pixels a frame.
  Vec2 offset;        ///< What the next window lies ahead of the velocity's prediction.
  int frames_behind;  ///< Since that move. It stood still or was missed in them.
  bool steady;        ///< Whether that move was like the one before.
  bool in_doubt;      ///< Whether the next window may miss it, because of a stall or a long offset.
};

/// A filter finds a target this share of the window's side from its middle.
constexpr float kEasyReach = 0.15F;

/// A longer stall is a target that has stopped.
constexpr int kLongestStall = 30;

/// A window in doubt has missed the target if its peak is below this share of the mean one.
constexpr float kMissedPeak = 0.5F;

/// The searches after such a miss that try in turn where it stood and where it would be by now.
constexpr int kSearchesOnPath = 2;

/// The part of `v` that lies beyond the ellipse with the half axes `reach`.
KCF_HOST_DEVICE Vec2 beyond(Vec2 v, Vec2 reach) {
  return v * (1 - 1 / fmaxf(length_of(v / reach), 1));
}

/// How far the target would be in the next frame from where it last moved to.
KCF_HOST_DEVICE Vec2 way_ahead(const MotionPrediction& prediction) {
  return prediction.step * static_cast<float>(prediction.frames_behind + 1);
}

/// `prediction` after a frame in which the target was found `moved` from where it last was. The
/// velocity puts the next window, of size `window`, `predicted` further.
KCF_HOST_DEVICE MotionPrediction next_prediction(MotionPrediction prediction, Vec2 moved,
                                                 Vec2 predicted, Vec2 window) {
  const bool stalled = length_of(moved) < 0.15F * length_of(prediction.step) &&
                       prediction.frames_behind < kLongestStall;
  if (stalled) {
    ++prediction.frames_behind;
  } else {
    const auto is_like_the_last = [&](Vec2 step) {
      return length_of(step - prediction.step) < 0.35F * length_of(step);
    };
    // After a mere pause, it goes on from where it stood.
    const Vec2 spread = moved * (1 / static_cast<float>(prediction.frames_behind + 1));
    const Vec2 step =
        length_of(spread - prediction.step) < length_of(moved - prediction.step) ? spread : moved;
    prediction.steady = is_like_the_last(step);
    prediction.step = step;
    prediction.frames_behind = 0;
  }
  const Vec2 reach = window * kEasyReach;
  const Vec2 offset =
      prediction.steady ? beyond(way_ahead(prediction) - predicted, reach) : Vec2{0, 0};
  // During a stall the window must also keep the place where the target stands.
  const Vec2 excess = beyond(offset, reach);
  prediction.offset = stalled ? offset - excess : offset;
  prediction.in_doubt = length_of(excess) > 0;
  return prediction;
}

/// `prediction` after a window in doubt missed the target, for the `misses`-th time in a row.
/// `last_seen` counts from where the next window would lie without an offset.
KCF_HOST_DEVICE MotionPrediction prediction_after_miss(MotionPrediction prediction, int misses,
                                                       Vec2 last_seen) {
  if (misses > kSearchesOnPath) return {};
  // If it was missed in a stall, that has ended. If it was missed in flight, one may have begun.
  const bool ahead = (prediction.frames_behind >= misses) == (misses == 1);
  ++prediction.frames_behind;
  prediction.offset = ahead ? last_seen + way_ahead(prediction) : last_seen;
  return prediction;
}

}  // namespace kcf
