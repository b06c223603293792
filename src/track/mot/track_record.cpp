#include "track/mot/track_record.hpp"

#include "track/box.hpp"

namespace kcf::mot {
namespace {

/// The filter is sure from the first peak on, and fully trusted from the second.
constexpr float kLeastPeak = 0.25F;
constexpr float kFullPeak = 0.85F;

/// Standard deviations, as shares of the box's sides. The filter counts for less beside a
/// detection, and its error adds up while it carries a track alone.
constexpr BoxNoise kFilterNoise{0.03F, 0.1F};
constexpr float kFilterNoiseBesideDetection = 1.6F;
constexpr BoxNoise kDriftPerFrame{0.05F, 0.08F};

/// What multiplies the noises of the filter among other objects, and of two kinds of detection.
constexpr float kCrowdedNoise = 2.5F;
constexpr float kWeakNoise = 1.5F;
constexpr float kMergedNoise = 3;

/// The overlaps at which the filter's box and a detection, or a merged one, are the same object.
constexpr float kSameObject = 0.4F;
constexpr float kWithinMerged = 0.2F;

/// A filter whose own box overlaps the track's by less has learnt the wrong thing.
constexpr float kOnTarget = 0.65F;

/// The share of its velocity that a hidden track keeps in a frame. It may have stopped or turned.
constexpr float kHiddenInertia = 0.98F;

}  // namespace

TrackRecord::TrackRecord(const Measurement& first)
    : motion(first.box),
      coasting(motion),
      confident(first.strength == Strength::confident),
      class_id(first.class_id),
      score(first.score) {}

void TrackRecord::rescale(Vec2 frame_size, float interval) {
  const Vec2 lengths = frame_size / job.state.frame_size;
  motion.scale(lengths, interval);
  coasting.scale(lengths, interval);
  Target::rescale(frame_size);
}

void TrackRecord::predict(float frames, Vec2 expected_shift) {
  ++age;
  frames_undetected += frames;
  found.reset();
  measurement = kUnmatched;
  coasting.predict(frames);
  if (!is_searching()) {
    coasting.set_velocity(coasting.velocity() * std::pow(kHiddenInertia, frames));
    motion = coasting;
    return;
  }
  motion.predict(frames);
  TargetState& state = job.state;
  const bool was_lost = state.frames_lost > 0;
  state = placed(state, {filter_centre(motion.box().centre + expected_shift), state.pose.size,
                         state.pose.angle});
  state.frames_lost = was_lost ? 1 : 0;
}

void TrackRecord::observe(Vec2 shift, Vec2 expected_shift) {
  motion.move(shift);
  coasting.move(shift);
  if (!is_searching()) return;
  TargetState& state = job.state;
  // After a jerk of the camera the filter has looked in the wrong place, and the motion stands in.
  const Vec2 windows = (shift - expected_shift) / (state.pose.size * state.context);
  if (std::max(std::abs(windows.x), std::abs(windows.y)) > 0.25F) {
    if (frames_hidden == 0) found = motion.box();
    state = placed(state, {filter_centre(motion.box().centre), state.pose.size, state.pose.angle});
  } else if (!is_lost(state) && job.seen.peak >= kLeastPeak) {
    found = {state.pose.centre + offset * state.pose.size, state.pose.size * ratio, 0};
  }
}

void TrackRecord::update_by_filter(float noise) {
  const float weakness = clamped(1 - job.seen.peak / kFullPeak, 0, 1);
  motion.update(best_box(), kFilterNoise * (noise * std::exp(2 * weakness)));
}

void TrackRecord::correct(const Measurement& detection, bool smooth) {
  const bool agrees =
      found && overlap_of(*found, detection.box) > (detection.merged ? kWithinMerged : kSameObject);
  if (agrees) {
    update_by_filter(kFilterNoiseBesideDetection * (detection.crowded ? kCrowdedNoise : 1));
    motion.add_noise(kDriftPerFrame * std::sqrt(std::max(frames_undetected - 1, 0.0F)));
  } else {
    // What the filter has said since the last detection is not to be believed.
    motion = coasting;
    motion.expect(detection.box.centre);
  }
  const float noise = (detection.strength == Strength::confident ? 1 : kWeakNoise) *
                      (detection.merged ? kMergedNoise : 1);
  motion.update(detection.box, kDetectionNoise * (smooth ? noise : 0));
  // Two places give the velocity of an object that turns out to be fast, or has bounced.
  if (!agrees && misses == 0 && (hits == 1 || is_fast()) &&
      overlap_of(coasting.box(), detection.box) < kWithinMerged) {
    const Vec2 error = detection.box.centre - coasting.box().centre;
    motion = MotionModel(detection.box);
    motion.set_velocity(coasting.velocity() + error * (1 / std::max(frames_undetected, 0.5F)));
  }
  coasting = motion;

  const Pose own = job.state.pose;
  const Pose box = motion.box();
  off_target = !agrees || overlap_of(own, box) < kOnTarget;
  offset = agrees ? (box.centre - own.centre) / own.size : Vec2{0, 0};
  ratio = agrees ? box.size / own.size : Vec2{1, 1};
  if (!agrees && model) Target::correct(within_frame(box, box.size, job.state.frame_size));
  ++hits;
  misses = 0;
  frames_undetected = 0;
  frames_hidden = 0;
  if (has_id()) life = Life::tracked;
  confident |= detection.strength == Strength::confident;
  class_id = detection.class_id;
  score = detection.score;
}

void TrackRecord::follow_filter(float frames) {
  if (found) update_by_filter(1);
  const bool seen = found && visibility(job.state, motion.box()) > 0.5F;
  frames_hidden = seen ? 0 : frames_hidden + frames;
  if (life == Life::tracked || life == Life::shadow) life = seen ? Life::tracked : Life::shadow;
}

void TrackRecord::stop_searching() {
  if (has_id()) life = Life::lost;
  found.reset();
  motion = coasting;
}

void TrackRecord::restart_filter(Engine& engine) {
  const Vec2 frame_size = job.state.frame_size;
  const Pose box = motion.box();
  const float confidence = model ? job.state.confidence : 1;
  earlier_turn = turned();
  begin(engine, within_frame(box, box.size, frame_size), frame_size);
  job.state.confidence = confidence;
  offset = {0, 0};
  ratio = {1, 1};
  off_target = false;
}

}  // namespace kcf::mot
