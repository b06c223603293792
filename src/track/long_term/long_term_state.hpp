#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include "track/long_term/detector.hpp"
#include "track/long_term/sweep.hpp"

namespace kcf {

/// A count of frames.
using Frames = std::int64_t;

/// How well the rest of the scene passes for a missing target: the highest of the values that were
/// added some searches ago, which fades. The newest are left out, so that a target that comes back
/// slowly does not raise the level that it has to beat.
class ClutterLevel {
 public:
  /// Takes the best odds of one search.
  void add(float value) {
    newest_ = std::max(newest_, value);
    if (++searches_ == kKnownAfter) level_ = std::max(waiting_, newest_);
    if (searches_ % kLag != 0) return;
    if (searches_ > kLag) level_ = std::max(level_ - kFading, waiting_);
    waiting_ = std::exchange(newest_, kNone);
  }

  /// Empty for the first few searches.
  std::optional<float> level() const {
    return searches_ < kKnownAfter ? std::nullopt : std::optional(level_);
  }

  /// Odds that nothing has come near so far. One search says nothing.
  float outstanding() const {
    if (searches_ < 2) return INFINITY;
    return level().value_or(std::max(waiting_, newest_)) + kOutstanding;
  }

  void transfer(const Archive& archive);

 private:
  static constexpr float kOutstanding = 3.5F;
  static constexpr Frames kKnownAfter = 8;
  static constexpr Frames kLag = 6;
  static constexpr float kFading = 0.3F;
  static constexpr float kNone = -100;

  Frames searches_ = 0;
  float newest_ = kNone;
  float waiting_ = kNone;
  float level_ = kNone;
};

/// A re-detection away from the filter's own box, followed from search to search.
struct TentativeTrack {
  Pose pose;
  int frames = 0;      ///< Those that `evidence` is from.
  float evidence = 0;  ///< The sum of the odds by which it beat what it had to.
};

/// What long-term tracking keeps of a target.
struct LongTermState {
  /// Takes `state` as true.
  void restart_from(const TargetState& state) {
    before = state;
    last_good = state.pose;
    tentative.reset();
    may_learn = true;
    confirm();
  }

  void rescale(Vec2 frame_size) {
    const Vec2 factor = frame_size / before.frame_size;
    last_good = {last_good.centre * factor, last_good.size * factor, last_good.angle};
    before = scaled(before, frame_size);
    tentative.reset();
    sweep.restart();
  }

  /// Whether a re-detection has beaten the filter's box in the last search.
  bool is_challenged() const { return tentative && tentative->evidence > 0; }

  /// Ends an absence.
  void confirm() {
    missing = 0;
    hits = 0;
    agreement = 0;
    on_probation = false;
    sweep.restart();
    clutter = {};
  }

  Gallery gallery;
  DetectorModel detector;
  TargetState before{};   ///< Its state after the last frame.
  Pose last_good{};       ///< Where it was last seen well.
  bool may_learn = true;  ///< Whether its filter is to learn from the next frame.
  Vec2 shift{0, 0};       ///< Of the picture since the last frame, with `follow_camera`.

  Observation mean{};   ///< The running mean on the frames where it was seen well.
  float mean_odds = 0;  ///< The running mean of its confidence, as log-odds.
  float last_peak = 0;

  Sweep sweep;
  std::optional<TentativeTrack> tentative;

  // Its present absence.
  Frames missing = 0;     ///< The frames that it has lasted; 0 if there is none.
  bool vanished = false;  ///< Whether the target went within one frame, as if occluded, or faded.
  int hits = 0;           ///< The consecutive frames in which the filter's box has passed for it.
  int agreement = 0;      ///< Rises with each search that finds that box; any other halves it.

  /// Whether the filter has switched to a box that may be a distractor. It then learns nothing.
  bool on_probation = false;
  ClutterLevel clutter;

  // Its own frames, and at which of them each thing last happened.
  Frames age = 0;
  Frames template_at = 0;
  Frames context_at = 0;
  Frames missed_at = std::numeric_limits<Frames>::min() / 2;

  // When it last had a share of the budget, by the tracker's clock.
  Frames searched_at = 0;
  Frames swept_at = 0;
};

/// A target that is looked for in its job's frame.
struct Query {
  Job& job;
  LongTermState& memory;
  std::span<const Pose> neighbours{};  ///< Other targets, which it cannot be.
};

}  // namespace kcf
