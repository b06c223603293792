// The saved fields of detect-and-track.

#include "core/limits.hpp"
#include "track/mot/track_set.hpp"
#include "track/saving/fields.hpp"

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

void transfer_life(const Archive& archive, Life& life) {
  if (archive.version() > 1) {
    return archive.choice("life", life, std::array{"tentative", "tracked", "shadow", "lost"});
  }
  const auto is = [&](const char* name) {
    bool flag = false;
    archive.field(name, flag);
    return flag;
  };
  life = !is("has_id")     ? Life::tentative
         : is("visible")   ? Life::tracked
         : is("searching") ? Life::shadow
                           : Life::lost;
}

void transfer_track(const Archive& archive, TrackRecord& track, Engine& engine, bool long_term) {
  archive.counter("id", track.id);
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
  transfer_life(archive, track.life);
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

void MotionModel::transfer(const Archive& archive) {
  transfer_axis(archive.group("x"), x_, -kFarthest);
  transfer_axis(archive.group("y"), y_, -kFarthest);
  transfer_axis(archive.group("width"), width_, kShortest);
  transfer_axis(archive.group("height"), height_, kShortest);
}

void ScoreScale::transfer(const Archive& archive) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max() / 16;
  archive.field("seen", seen_, 0, kMost);
  archive.field("zeros", zeros_, 0, seen_);
  archive.field("negative", negative_, 0, seen_);
  archive.field("above_one", above_one_, 0, seen_);
  archive.field("highest", highest_, -INFINITY, INFINITY);
}

void TrackSet::transfer(const Archive& archive) {
  archive.list("tracks", tracks_.size(), kMaxTargets, [&](const Archive& fields, std::size_t i) {
    if (archive.loading()) tracks_.emplace_back(Measurement{}).source = number_;
    transfer_track(fields, tracks_[i], shell_.engine(), options_.filter.long_term);
  });
  archive.field("scores", detections_.score_scale());
  shell_.transfer(archive, source_);
}

}  // namespace kcf::mot
