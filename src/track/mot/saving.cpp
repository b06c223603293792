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

template <std::size_t N>
void transfer_floats(const Archive& archive, const char* name, std::array<float, N>& values,
                     float low, float high) {
  archive.bytes(name, std::as_writable_bytes(std::span(values)));
  archive.check(std::ranges::all_of(values, [&](float one) { return one >= low && one <= high; }),
                name, "is out of range");
}

void transfer_memory(const Archive& archive, TrackRecord& track, int most_delay) {
  transfer_floats(archive, "anchor", track.anchor, -INFINITY, INFINITY);
  transfer_floats(archive, "last_innovation", track.innovations.last, -3, 3);
  transfer_floats(archive, "mean_innovation", track.innovations.mean, -3, 3);
  archive.field("agility", track.innovations.agility, 0, kFarthest);
  if (archive.has("look", track.look != nullptr)) {
    if (archive.loading()) track.look = std::make_unique<Look>();
    archive.field("look", *track.look);
  }
  archive.field("steps", track.steps, most_delay);
  archive.field("before_cut", track.before_cut);
  archive.field("rival_class", track.classes.rival);
  archive.field("class_votes", track.classes.lead, 0, kFarthest);
  archive.field("rival_votes", track.classes.challenge, 0, kFarthest);
  archive.field("probability", track.probability, 0, 1);
}

void transfer_track(const Archive& archive, TrackRecord& track, Engine& engine,
                    const Options& options) {
  archive.counter("id", track.id);
  if (archive.has("filter", track.model != nullptr)) {
    transfer_filter(archive.group("filter"), engine, track, options.filter.long_term);
  } else {
    transfer_frame_size(archive, track.job.state.frame_size, 0);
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
  archive.field("class_id", track.classes.leader);
  archive.field("score", track.score);
  if (archive.version() > 1) return transfer_memory(archive, track, options.max_delay);
  track.classes.lead = static_cast<float>(std::min<std::int64_t>(track.hits, 30));
  if (track.life == Life::lost) track.lose();
}

}  // namespace

void transfer(const Archive& archive, Step& step) {
  archive.field("shift", step.shift);
  transfer_size(archive, "growth", step.growth);
}

void transfer(const Archive& archive, RunningMean& running) {
  archive.field("mean", running.mean, 0, kFarthest);
  archive.field("count", running.count, 0, kFarthest);
}

void MotionModel::transfer(const Archive& archive) {
  constexpr std::array kNames{"x", "y", "width", "height"};
  for (int i = 0; i < 4; ++i)
    transfer_axis(archive.group(kNames[i]), axes_[i], i < 2 ? -kFarthest : kShortest);
}

void Look::transfer(const Archive& archive) {
  transfer_floats(archive, "colours", colours_, 0, 2);
  transfer_floats(archive, "pattern", pattern_, -2, 2);
  archive.field("grey", is_grey_);
}

void LookJudge::transfer(const Archive& archive) {
  archive.field("same", same_);
  archive.field("other", other_);
  archive.field("variance", variance_);
}

void NoiseLearner::transfer(const Archive& archive) {
  for (const auto& [name, estimate] : {std::pair{"detector", &detector_},
                                       {"wander", &wander_},
                                       {"acceleration", &acceleration_},
                                       {"drift", &drift_}}) {
    const Archive fields = archive.group(name);
    transfer_floats(fields, "value", estimate->value, -20, 20);
    transfer_floats(fields, "pulls", estimate->pulls, -kFarthest, kFarthest);
    fields.field("count", estimate->count, 0, kFarthest);
    fields.field("fresh", estimate->fresh, 0, kFarthest);
  }
}

void Scene::transfer(const Archive& archive) {
  archive.field("noises", noises);
  archive.field("looks", looks);
  archive.field("weak_births", births[0]);
  archive.field("doubtful_births", births[1]);
  archive.field("confident_births", births[2]);
  archive.field("jumps", jumps);
  archive.field("extent", extent);
}

void ScoreScale::transfer(const Archive& archive) {
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max() / 16;
  archive.field("seen", seen_, 0, kMost);
  archive.field("zeros", zeros_, 0, seen_);
  archive.field("negative", negative_, 0, seen_);
  archive.field("above_one", above_one_, 0, seen_);
  if (archive.version() == 1) {  // which had only the highest
    archive.field("highest", highest_[0], -INFINITY, INFINITY);
    highest_.fill(highest_[0]);
    above_80_ = highest_[0] > 80 ? above_one_ : 0;
    above_100_ = highest_[0] > 100 ? above_one_ : 0;
    return;
  }
  archive.field("above_80", above_80_, 0, seen_);
  archive.field("above_100", above_100_, 0, seen_);
  transfer_floats(archive, "highest", highest_, -INFINITY, INFINITY);
}

void Past::transfer(const Archive& archive, int most_delay) {
  archive.list("past", moments_.size(), most_delay + 1, [&](const Archive& fields, std::size_t i) {
    Moment& moment = archive.loading() ? moments_.emplace_back() : moments_[i];
    fields.field("width", moment.size.width, 0, Frame::kMaxSide);
    fields.field("height", moment.size.height, 0, Frame::kMaxSide);
    moment.pixels.resize(grid_for(moment.size).pixels());
    fields.bytes("pixels", std::as_writable_bytes(std::span(moment.pixels)));
    fields.field("frames", moment.frames, 0, kFarthest);
    fields.field("camera", moment.camera);
    fields.field("cut", moment.cut);
  });
}

void TrackSet::transfer(const Archive& archive) {
  archive.list("tracks", tracks_.size(), kMaxTargets, [&](const Archive& fields, std::size_t i) {
    if (archive.loading()) tracks_.emplace_back(std::make_unique<TrackRecord>())->source = number_;
    transfer_track(fields, *tracks_[i], shell_.engine(), options_);
  });
  archive.field("scores", detections_.score_scale());
  shell_.transfer(archive, source_);
  if (archive.version() == 1) return;
  archive.field("scene", scene_);
  past_.transfer(archive, options_.max_delay);
}

}  // namespace kcf::mot
