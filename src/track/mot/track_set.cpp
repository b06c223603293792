#include "track/mot/track_set.hpp"

#include "track/box.hpp"

namespace kcf::mot {
namespace {

/// A missed track with more than this share of its box under a detection is behind another object,
/// or the detector has merged the two.
constexpr float kOccluded = 0.5F;

/// The frames after its last detection for which a track is taken to be in such a merged one.
constexpr float kMostFramesMerged = 10;

/// A track without a confident detection needs this many, or two that lie this many frames apart.
constexpr int kDoubtfulHits = 3;

}  // namespace

int TrackSet::predict(const Input& input) {
  const Vec2 frame_size = extent_of(source_.size);
  detector_ran_ = input.detections.has_value();
  const int unfit = detections_.assign(
      detector_ran_ ? std::span(*input.detections) : std::span<const Detection>(), frame_size,
      options_.start_score);
  if (detections_.size() > 0) shell_.keep_frame(source_);
  if (options_.camera_motion && (!tracks_.empty() || detections_.size() > 0)) {
    shell_.watch_camera(source_);
  }
  for (TrackRecord& track : tracks_) {
    track.rescale(frame_size, source_.tick.stretch);
    track.predict(source_.tick.frames, source_.expected.at(track.motion.box().centre));
    track.job.frame = source_.frame;
    if (track.is_searching()) shell_.list(track, track.misses > 0);
  }
  association_.ask_for_responses();
  return unfit;
}

void TrackSet::associate(std::vector<Job*>& trials) {
  for (TrackRecord& track : tracks_) {
    const Vec2 centre = track.motion.box().centre;
    track.observe(source_.camera.motion().at(centre), source_.expected.at(centre));
  }
  association_.match_by_overlap();
  association_.list_trials(trials);
}

void TrackSet::update(std::vector<TrackRecord*>& starting) {
  association_.match_by_appearance();
  mark_merged_detections();
  for (TrackRecord& track : tracks_) {
    if (track.measurement == kUnmatched) {
      go_without_detection(track);
    } else {
      track.correct(detections_[track.measurement], options_.smooth);
    }
  }
  std::erase_if(tracks_, [&](const TrackRecord& track) { return is_over(track); });
  start_tracks();
  for (TrackRecord& track : tracks_) {
    if (track.measurement == kUnmatched) continue;
    const Measurement& detection = detections_[track.measurement];
    if (!track.has_id() && has_earned_id(track)) {
      track.id = shell_.take_id();
      track.life = Life::tracked;
    }
    // An object that shares its box with another may be the one behind, and keeps its model.
    const bool clear =
        detection.strength > Strength::weak && !detection.crowded && !detection.merged;
    if (!track.model || (track.off_target && clear)) starting.push_back(&track);
  }
}

void TrackSet::mark_merged_detections() {
  for (const TrackRecord& track : tracks_) {
    if (track.measurement != kUnmatched || !track.has_id() ||
        track.frames_undetected > kMostFramesMerged)
      continue;
    detections_.for_each_cover(track.best_box(), [&](int index, float share) {
      detections_[index].merged |= share > kOccluded;
    });
  }
}

void TrackSet::go_without_detection(TrackRecord& track) const {
  // The filter of an object that went behind another would follow the one in front.
  if (detector_ran_ &&
      (++track.misses > options_.max_misses || detections_.covered(track.best_box()) > kOccluded)) {
    track.stop_searching();
  }
  track.follow_filter(source_.tick.frames);
}

bool TrackSet::has_earned_id(const TrackRecord& track) const {
  return track.hits >= options_.min_detections && (track.confident || track.hits >= kDoubtfulHits ||
                                                   (track.hits == 2 && track.age >= kDoubtfulHits));
}

void TrackSet::start_tracks() {
  for (int index = 0; index < detections_.size(); ++index) {
    const Measurement& one = detections_[index];
    if (one.track != kUnmatched || one.strength < Strength::doubtful) continue;
    if (one.strength == Strength::doubtful && one.crowded) continue;
    TrackRecord& track = tracks_.emplace_back(one);
    track.source = number_;
    track.measurement = index;
    track.job.frame = source_.frame;
    track.job.state.frame_size = extent_of(source_.size);
  }
}

bool TrackSet::is_over(const TrackRecord& track) const {
  return track.frames_hidden > static_cast<float>(options_.max_lost_frames) + 0.5F ||
         (!track.has_id() && track.misses > 0);
}

void TrackSet::report(std::vector<Track>& results) const {
  const auto first = std::ssize(results);
  for (const TrackRecord& track : tracks_) {
    if (track.life != Life::tracked) continue;
    Track& out = results.emplace_back();
    const bool detected = track.measurement != kUnmatched;
    out.id = track.id;
    out.source = number_;
    out.box = box_of(track.motion.box());
    out.class_id = track.class_id;
    out.score = track.score;
    out.confidence = track.job.state.confidence;
    out.detection = detected ? detections_[track.measurement].index : -1;
    const Vec2 velocity =
        (track.motion.velocity() + source_.camera.motion().at(track.motion.box().centre) *
                                       (1 / std::max(source_.tick.frames, 1e-3F))) *
        static_cast<float>(1 / source_.clock.interval());
    out.velocity = {velocity.x, velocity.y};
    out.age = track.age;
    out.angle = degrees_of(track.turned());
  }
  // A track that had to be seen again gets its id after younger ones.
  std::ranges::sort(results.begin() + first, results.end(), {}, &Track::id);
}

}  // namespace kcf::mot
