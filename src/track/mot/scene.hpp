#pragma once

#include "core/clock.hpp"
#include "track/mot/appearance.hpp"
#include "track/mot/detections.hpp"
#include "track/mot/noise_learner.hpp"

namespace kcf::mot {

/// The whole frames in so many seconds.
inline float frames_in(const Clock& clock, float seconds) {
  return std::round(seconds /
                    static_cast<float>(clock.measured_interval().value_or(kUsualInterval)));
}

/// What has been learnt of one source and its detector.
struct Scene {
  /// Takes the detections of a run, before they are matched. `frame` is their frame's size.
  void see(const Detections& detections, std::optional<Vec2> frame);

  /// Takes them again afterwards.
  void count_births(const Detections& detections);

  /// And once more, if their frame had no size.
  void widen(const Detections& detections);

  void transfer(const Archive& archive);

  NoiseLearner noises;
  LookJudge looks;

  /// The detections in a run that continue no track, by strength.
  std::array<RunningMean, 3> births{{{1}, {0.3F}, {0.1F}}};

  /// Whether a track's detection is far from where it was expected.
  RunningMean jumps{0.03F};

  /// The frame's size, or else how far the boxes that continued a track have reached.
  Vec2 extent{0, 0};

  /// The same with all boxes of the run that is under way, so a stray one counts only there.
  Vec2 present_extent{0, 0};
};

}  // namespace kcf::mot
