#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include "tracking/long_term/detector.hpp"
#include "tracking/long_term/sweep.hpp"

namespace kcf {

/// A count of frames.
using Clock = std::int64_t;

/// How well the rest of the scene passes for a missing target: the highest of the values that were
/// added some searches ago, which fades. The newest are left out, so that a target that comes back
/// slowly does not raise the level that it has to beat.
class ClutterLevel {
 public:
  void add(float value) { newest_ = std::max(newest_, value); }

  /// Call once for each search.
  void tick() {
    if (++ticks_ == kKnownAfter) level_ = std::max({level_, waiting_, newest_});
    if (ticks_ % kLag != 0) return;
    if (ticks_ > kLag) level_ = std::max(level_ - kFading, waiting_);
    waiting_ = std::exchange(newest_, kNone);
  }

  bool is_known() const { return ticks_ >= kKnownAfter; }

  /// Until it is known, the highest so far. One search says nothing.
  float value() const {
    if (is_known()) return level_;
    return ticks_ < 2 ? INFINITY : std::max(waiting_, newest_);
  }

 private:
  static constexpr Clock kKnownAfter = 8;
  static constexpr Clock kLag = 6;
  static constexpr float kFading = 0.3F;
  static constexpr float kNone = -100;

  Clock ticks_ = 0;
  float newest_ = kNone;
  float waiting_ = kNone;
  float level_ = kNone;
};

/// What long-term tracking keeps of a target.
struct LongTermState {
  /// Takes `state` as true.
  void restart_from(const TargetState& state) {
    before = state;
    last_good = state.pose;
    confirm();
  }

  /// Ends a search.
  void confirm() {
    missing = 0;
    hits = 0;
    tentative.reset();
    sweep.restart();
    clutter = {};
  }

  Gallery gallery;
  DetectorModel detector;
  TargetState before{};  ///< Its state after the last frame.
  Pose last_good{};      ///< Where it was last seen well.

  Observation mean{};   ///< The running mean on the frames where it was seen well.
  float mean_odds = 0;  ///< The running mean of its confidence, as log-odds.
  float last_peak = 0;

  Sweep sweep;
  ClutterLevel clutter;           ///< The odds of what searches found while it was missing.
  Clock missing = 0;              ///< Frames since it went missing; 0 once a find is confirmed.
  bool vanished = false;          ///< Whether it went within one frame, as if occluded, or faded.
  std::optional<Pose> tentative;  ///< The last find, if it was too doubtful to report.
  int hits = 0;                   ///< The consecutive frames in which it has seemed to be found.

  // Its own frames, and at which of them each thing last happened.
  Clock age = 0;
  Clock template_at = 0;
  Clock context_at = 0;
  Clock missed_at = std::numeric_limits<Clock>::min() / 2;

  // When it last had a share of the budget, by the tracker's clock.
  Clock searched_at = 0;
  Clock swept_at = 0;
};

/// A target that is looked for in its job's frame.
struct Query {
  Job& job;
  LongTermState& memory;
  std::span<const Pose> neighbours{};  ///< Other targets, which it cannot be.
};

}  // namespace kcf
