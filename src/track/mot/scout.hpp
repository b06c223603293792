#pragma once

#include "track/box.hpp"
#include "track/mot/thresholds.hpp"
#include "track/target.hpp"

namespace kcf::mot {

/// A filter that follows a box through a few stored frames, in either direction. Its box is in a
/// picture of size `whole`, of which the frames may be reduced copies.
class Scout {
 public:
  Scout(const Pose& first, Vec2 whole) : box(first), whole_(whole) {}

  /// The jobs for the engine's `start` and `track`, whose one frame has that size.
  Job* begin(Engine& engine, Vec2 size) {
    const Pose reduced = scaled(box, size / whole_);
    target_.begin(engine, within_frame(reduced, reduced.size, size), size);
    return &target_.job;
  }
  Job* aim(Vec2 size, bool learns) {
    target_.rescale(size);
    target_.job.state = placed(target_.job.state, scaled(box, size / whole_));
    target_.job.rate = learns ? 1 : 0;
    return &target_.job;
  }

  /// Follows a search. If the filter is sure, it moves `box` there, and makes up for a share of the
  /// error in `velocity`.
  bool observe(float frames, float share) {
    const TargetState& state = target_.job.state;
    if (is_lost(state) || peak() < kLeastPeak) return false;
    const Pose found = scaled(state.pose, whole_ / state.frame_size);
    velocity = velocity + (found.centre - box.centre) * (share / frames);
    box = found;
    return true;
  }

  float peak() const { return target_.job.seen.peak; }

  Pose box;  ///< Its user moves it to where it is expected before each search.
  Vec2 velocity{0, 0};

 private:
  Target target_;
  Vec2 whole_;
};

}  // namespace kcf::mot
