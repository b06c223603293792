// The saved fields of detect-and-track.

#include "mot/saving.hpp"

#include "core/limits.hpp"
#include "mot/source.hpp"
#include "tracking/saving/fields.hpp"

namespace kcf::mot {
namespace {

void transfer_axis(const Archive& archive, KalmanAxis& axis, float least) {
  constexpr float kWidest = kFarthest * kFarthest;
  archive.field("value", axis.value, least, kFarthest);
  archive.field("velocity", axis.velocity, -kFarthest, kFarthest);
  archive.field("value_variance", axis.value_variance, -kWidest, kWidest);
  archive.field("covariance", axis.covariance, -kWidest, kWidest);
  archive.field("velocity_variance", axis.velocity_variance, -kWidest, kWidest);
}

void transfer_track(const Archive& archive, TrackRecord& track, Engine& engine, bool long_term) {
  archive.counter("id", track.id);
  archive.field("has_id", track.has_id);
  // A track that started on a full GPU has no filter yet.
  if (archive.has("filter", track.model != nullptr)) {
    transfer_filter(archive.group("filter"), engine, track, long_term);
  } else {
    transfer_frame_size(archive, track.job.state.frame_size);
  }
  archive.field("motion", track.motion);
  archive.field("coasting", track.coasting);
  archive.field("offset", track.offset);
  transfer_size(archive, "ratio", track.ratio);
  archive.field("earlier_turn", track.earlier_turn, -kFarthest, kFarthest);
  archive.field("searching", track.searching);
  archive.check(track.model || !track.searching, "filter", "is missing");
  archive.field("visible", track.visible);
  archive.field("off_target", track.off_target);
  archive.field("confident", track.confident);
  archive.counter("age", track.age);
  archive.counter("hits", track.hits);
  archive.counter("misses", track.misses);
  archive.field("frames_undetected", track.frames_undetected, 0, kFarthest);
  archive.field("frames_hidden", track.frames_hidden, 0, kFarthest);
  archive.field("class_id", track.class_id);
  archive.field("score", track.score);
}

}  // namespace

void transfer(const Archive& archive, Options& options) {
  archive.field("filter", options.filter);
  if (archive.has("start_score", options.start_score.has_value())) {
    float score = options.start_score.value_or(0);
    archive.field("start_score", score, -INFINITY, INFINITY);
    options.start_score = score;
  }
  archive.field("min_detections", options.min_detections);
  archive.field("max_misses", options.max_misses);
  archive.field("max_lost_frames", options.max_lost_frames);
  archive.field("smooth", options.smooth);
  archive.field("camera_motion", options.camera_motion);
  archive.field("match_across_classes", options.match_across_classes);
}

void MotionModel::transfer(const Archive& archive) {
  transfer_axis(archive.group("x"), x_, -kFarthest);
  transfer_axis(archive.group("y"), y_, -kFarthest);
  transfer_axis(archive.group("width"), width_, kShortest);
  transfer_axis(archive.group("height"), height_, kShortest);
}

void FrameClock::transfer(const Archive& archive) {
  archive.field("last", last_);
  archive.field("interval", interval_, std::numeric_limits<double>::denorm_min(),
                std::numeric_limits<double>::max());
  archive.counter("gaps", gaps_);
  archive.list("first_gaps", first_gaps_.size(), first_gaps_.size(),
               [&](const Archive& gap, std::size_t i) {
                 gap.field("seconds", first_gaps_[i], 0, std::numeric_limits<double>::max());
               });
}

void ScoreScale::transfer(const Archive& archive) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max() / 16;
  archive.field("seen", seen_, 0, kMost);
  archive.field("zeros", zeros_, 0, seen_);
  archive.field("negative", negative_, 0, seen_);
  archive.field("above_one", above_one_, 0, seen_);
  archive.field("highest", highest_, -INFINITY, INFINITY);
}

void CameraMotion::transfer(const Archive& archive, Engine& engine) {
  const auto each_patch = [&](const Archive& fields, std::size_t i) {
    transfer_filter(fields, engine, patches_[i], false);
    fields.field("probed", probes_[i].seen);
    fields.field("stale", stale_[i]);
  };
  archive.list("patches", kPatches - missing_models(), kPatches, each_patch);
  archive.field("turn", turn_, 0, kPatches - 1);
  archive.counter("frames_still", frames_still_);
  archive.field("agreed", agreed_);
  transfer_frame_size(archive, frame_size_, 0);
  const bool unused = !patches_.front().model && frame_size_.x == 0;
  archive.check(unused || patches_.back().model, "patches", "has too few items");
  archive.field("last", last_);
  archive.field("expected", expected_);
}

void Source::transfer(const Archive& archive) {
  archive.list("tracks", tracks_.size(), kMaxTargets, [&](const Archive& fields, std::size_t i) {
    if (archive.loading()) tracks_.emplace_back(Measurement{}).source = number_;
    transfer_track(fields, tracks_[i], engine_, options_.filter.long_term);
  });
  archive.field("scores", detections_.score_scale());
  archive.field("clock", clock_);
  camera_.transfer(archive.group("camera"), engine_);
}

}  // namespace kcf::mot
