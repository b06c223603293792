#include "track/mot/reel.hpp"

#include "track/mot/offline.hpp"
#include "track/mot/scout.hpp"

namespace kcf::mot {
namespace {

/// So many frames are answered at once, and so many before them still have a say. That is the
/// longest gap that is filled.
constexpr std::int64_t kChunk = 20;
constexpr std::int64_t kContext = 50;

/// The frames for which a filter runs backwards.
constexpr std::int64_t kMostBack = 15;

/// The share of the way from a detection to a miss for which the object is taken to be there.
constexpr float kPresence = 0.6F;

/// A track whose detections span fewer frames, and fewer seconds, is a false alarm.
constexpr std::int64_t kLeastSpan = 4;
constexpr double kLeastSeconds = 0.9;

}  // namespace

/// A filter on its way back from a detection.
struct Reel::Return {
  Path* path;
  std::int64_t until;
  Scout scout;
};

void Reel::record(const Input& input, std::shared_ptr<const void> keep) {
  if (!shots_.all.empty() && shots_.all.back().frame.size() != input.frame.size()) {
    finish();
    forget(shots_.end());
  }
  const Source& source = set_.source();
  const std::int64_t now = shots_.end();
  std::int64_t last_run = now - 1;
  while (last_run >= shots_.first && !shots_[last_run].detector_ran) --last_run;
  shots_.all.push_back({input.frame, std::move(keep), input.detections.has_value(),
                        source.camera.saw_a_cut(), source.tick.frames, source.camera.motion()});

  std::vector<Return> returns;
  for (auto& [serial, path] : paths_) path.ended = true;
  for (const auto& track : set_.tracks()) {
    const bool detected = track->measurement != kUnmatched;
    if (!detected && !paths_.contains(track->serial)) continue;
    Path& path = paths_[track->serial];
    const std::int64_t until =
        std::max({path.hits > 0 ? path.last_detected : last_run + 1, now - kMostBack, answered_});
    const bool follows_detection = path.hits > 0 && path.last_detected == now - 1;
    extend(path, *track);
    if (!detected || until >= now || follows_detection) continue;
    returns.push_back({&path, until, {track->motion.box(), extent_of(source.size)}});
    returns.back().scout.velocity = track->motion.velocity() * -1;
  }
  if (!input.frame.empty()) look_back(returns);
  if (shots_.end() - answered_ < OfflineTracker::kWindow) return;
  answer(answered_ + kChunk);
  forget(answered_ - kContext);
}

void Reel::extend(Path& path, const TrackRecord& track) {
  const std::int64_t now = shots_.end() - 1;
  Waypoint point{set_.describe(track), track.motion.box()};
  if (path.points.empty()) {
    path.first = now;
  } else if (const Waypoint& before = path.points.back();
             track.found && track.misses == 0 && (before.seen || before.detected)) {
    point.forwards = {Step::between(before.box, *track.found), track.job.seen.peak};
  }
  if (track.measurement == kUnmatched) {
    point.box = track.found.value_or(point.box);
    point.seen = track.frames_hidden == 0;
  } else {
    const Measurement& detection = set_.detections()[track.measurement];
    point.detected = detection.box;
    point.doubt = doubt_of(detection, track.probability);
    if (path.hits++ == 0) path.first_detected = now;
    path.last_detected = now;
  }
  path.points.push_back(point);
  path.confirmed |= track.has_id();
  path.agility = track.innovations.agility;
  path.ended = false;
}

void Reel::look_back(std::vector<Return>& returns) {
  if (returns.empty()) return;
  Engine& engine = batch_.shell().engine();
  const Vec2 size = extent_of(set_.source().size);
  std::vector<Job*> jobs;
  const auto show = [&](std::int64_t number) {
    const Frame frame = batch_.shell().readable(shots_[number].frame);
    engine.use_frames({&frame, 1}, nullptr);
    jobs.clear();
  };
  const std::int64_t now = shots_.end() - 1;
  engine.reserve(returns.size(), returns.size());
  show(now);
  for (Return& one : returns) jobs.push_back(one.scout.begin(engine, size));
  engine.start(jobs);
  engine.wait();
  for (std::int64_t frame = now - 1; !returns.empty() && !shots_[frame + 1].cut; --frame) {
    const Shot& after = shots_[frame + 1];
    std::vector<Pose> before;
    show(frame);
    for (auto& [path, until, scout] : returns) {
      before.push_back(scout.box);
      scout.box = {
          scout.box.centre - after.camera.at(scout.box.centre) + scout.velocity * after.frames,
          scout.box.size * (1 / after.camera.scale()), 0};
      jobs.push_back(scout.aim(size, frame > until));
    }
    engine.track(jobs);
    engine.wait();
    for (std::size_t i = 0; auto& [path, until, scout] : returns) {
      const Pose& from = before[i++];
      if (!scout.observe(std::max(after.frames, 0.5F), frame == now - 1 ? 0.8F : 0.5F) ||
          share_inside(scout.box, size) < 0.5F * share_inside((*path)[now].box, size)) {
        until = frame;
        continue;
      }
      (*path)[frame + 1].backwards = {Step::between(scout.box, from), scout.peak()};
      if (frame >= path->first) continue;
      path->points.push_front({path->points.front().track, scout.box});
      path->points.front().track.detection = -1;
      path->points.front().seen = true;
      --path->first;
    }
    std::erase_if(returns, [&](const Return& one) { return one.until >= frame; });
  }
}

/// Whether it was detected for long enough or in most runs of a short video, or has had no chance
/// to.
bool Reel::is_real(const Path& path) const {
  if (path.id || !path.confirmed) return path.confirmed;
  const std::int64_t span = path.last_detected - path.first_detected;
  const double interval = set_.source().clock.measured_interval().value_or(0);
  if (span >= kLeastSpan || static_cast<double>(span) * interval >= kLeastSeconds) return true;
  if (2 * path.hits > std::ranges::count_if(shots_.all, &Shot::detector_ran)) return true;
  for (std::int64_t frame = std::max(path.last_detected + 1, shots_.first); frame < shots_.end();
       ++frame) {
    if (shots_[frame].detector_ran) return false;
  }
  return true;
}

bool Reel::shows(const Path& path, std::int64_t frame) const {
  if (path[frame].detected) return true;
  // The frames to the next detection in a direction, and to the first run without one.
  struct Reach {
    float detection = INFINITY;
    float miss = INFINITY;
  };
  const auto look = [&](int direction) {
    Reach reach;
    for (std::int64_t at = frame + direction; at >= shots_.first && at < shots_.end();
         at += direction) {
      const auto away = static_cast<float>(std::abs(at - frame));
      if (shots_[std::max(at, at - direction)].cut) break;
      if (at >= path.first && at < path.end() && path[at].detected) return Reach{away, reach.miss};
      if (shots_[at].detector_ran) reach.miss = std::min(reach.miss, away);
    }
    return reach;
  };
  const Reach behind = look(-1);
  const Reach ahead = look(1);
  const Frame& picture = shots_[frame].frame;
  const bool in_view =
      picture.empty() || share_inside(path[frame].box, extent_of(picture.size())) > 0.3F;
  if (behind.detection + ahead.detection <= kContext) return in_view;
  if (!path[frame].seen || shots_[frame].detector_ran) return false;
  // The object came or went somewhere between a detection and a miss.
  const auto nearer = [](const Reach& found, const Reach& missed) {
    return std::isinf(found.miss) &&
           (std::isinf(missed.miss) ||
            found.detection <= kPresence * (found.detection + missed.miss));
  };
  return nearer(behind, ahead) || nearer(ahead, behind);
}

void Reel::answer(std::int64_t end) {
  const auto first_answer = std::ssize(answers_);
  answers_.resize(first_answer + end - answered_);
  for (auto& [serial, path] : paths_) {
    if (path.first >= end || path.end() <= answered_ || !is_real(path)) continue;
    const int class_id = path.points.back().track.class_id;
    std::optional<Path> smoothed;
    for (std::int64_t frame = std::max(path.first, answered_); frame < std::min(path.end(), end);
         ++frame) {
      if (!shows(path, frame)) continue;
      if (!smoothed) smoothed.emplace(path).smooth(shots_, set_.scene().noises.noise());
      if (!path.id) std::tie(path.id, path.born) = std::pair(next_id_++, frame);
      const Waypoint& point = (*smoothed)[frame];
      Track& track = answers_[first_answer + frame - answered_].emplace_back(point.track);
      track.id = *path.id;
      track.box = box_of(point.detected && !batch_.options().smooth ? *point.detected : point.box);
      track.class_id = class_id;
      track.age = frame - path.born;
    }
  }
  for (auto tracks = answers_.begin() + first_answer; tracks != answers_.end(); ++tracks)
    std::ranges::sort(*tracks, {}, &Track::id);
  for (; answered_ < end; ++answered_) shots_.all[answered_ - shots_.first].keep.reset();
}

void Reel::forget(std::int64_t end) {
  for (; shots_.first < end; ++shots_.first) shots_.all.pop_front();
  for (auto& [serial, path] : paths_) {
    for (; path.first < end && !path.points.empty(); ++path.first) path.points.pop_front();
  }
  std::erase_if(paths_,
                [](const auto& one) { return one.second.ended && one.second.points.empty(); });
}

}  // namespace kcf::mot
