#include "track/mot/track_set.hpp"

namespace kcf::mot {
namespace {

/// The seconds after its last detection for which a missed track may be in another's.
constexpr float kMergedSeconds = 1;

/// A track without a confident detection has to be detected throughout so many frames, and so many
/// seconds if its detector thinks it likelier to be false, or it lies on a surer one.
constexpr float kDoubtfulFrames = 3;
constexpr float kFaintSeconds = 0.6F;
constexpr float kEvenChance = 0.5F;

/// A track in the very place of an older one may be that object under another class. It needs so
/// many detections in a row, or as many as the other has had.
constexpr std::int64_t kDoubledHits = 6;

/// The weight of the newest look. Among other objects it is a tenth of that.
constexpr float kLookRate = 0.1F;

/// A filter that rests still searches and learns in one frame of so many.
constexpr std::int64_t kRestFrames = 4;

}  // namespace

std::optional<Vec2> TrackSet::frame_size() const {
  return source_.size.empty() ? std::nullopt : std::optional(extent_of(source_.size));
}

void TrackSet::predict(const Input& input) {
  if (options_.max_delay > 0) past_.advance(source_, options_.max_delay);
  take_detections(input);
  const std::optional<Vec2> size = frame_size();
  if (size && options_.camera_motion &&
      (!tracks_.empty() || detections_.size() > 0 || options_.max_delay > 0)) {
    source_.watch_camera();
  }
  scene_.noises.settle(source_.clock.measured_interval());
  searching_.clear();
  for (const auto& track : tracks_) {
    track->rescale(size, source_.tick.stretch);
    track->predict(source_.tick.frames, scene_.noises.noise());
    track->job.frame = source_.frame;
    if (!track->model || !size || may_rest(*track)) continue;
    track->aim(source_.expected);
    source_.aim(*track, track->misses > 0);
    searching_.push_back(track.get());
  }
  plan_patches();
}

int TrackSet::list() {
  first_patch_ = shell_.sample(patches_);
  for (Target* target : searching_) shell_.list(*target);
  return unfit_;
}

/// A detector that runs on every frame and is more exact than a filter needs none.
bool TrackSet::may_rest(const TrackRecord& track) const {
  constexpr float kExact = 0.03F;  // in box sides
  const Axes& noise = scene_.noises.noise().detector;
  if (delay_ > 0 || track.frames_undetected > 1.5F || options_.filter.rotation ||
      std::max(noise[0], noise[1]) > squared(kExact) || (track.age + track.id) % kRestFrames == 0)
    return false;
  Pose box = track.motion.box();
  box.centre = box.centre + source_.expected.at(box.centre);
  bool detected = false;
  detections_.for_each_near(box.centre, box.size * (1 - kSamePlace), [&](int index) {
    detected |= overlap_of(box, detections_[index].box) > kSamePlace;
  });
  return detected;
}

void TrackSet::take_detections(const Input& input) {
  detector_ran_ = input.detections.has_value();
  delay_ = detector_ran_ ? input.delay : 0;
  const cv::Size seen = delay_ > 0 ? past_.ago(delay_).size : source_.size;
  unfit_ = detections_.assign(
      detector_ran_ ? std::span(*input.detections) : std::span<const Detection>(),
      seen.empty() ? std::nullopt : std::optional(extent_of(seen)), options_);
  if (seen != source_.size && !seen.empty() && !source_.size.empty())
    detections_.scale(extent_of(source_.size) / extent_of(seen));
  if (!seen.empty()) detections_.mark_crowded();
  scene_.see(detections_, frame_size());
}

void TrackSet::plan_patches() {
  patches_.clear();
  if (source_.size.empty()) return;
  for (int i = 0; delay_ == 0 && i < detections_.size(); ++i)
    patches_.push_back({{source_.frame, Look::placement_of(detections_[i].box), Look::kGrid}});
  if (options_.max_delay > 0) patches_.push_back(past_.reduction(source_));
}

void TrackSet::read_looks() {
  looks_.clear();
  if (source_.size.empty() || (delay_ > 0 && past_.ago(delay_).size.empty())) return;
  for (int i = 0; i < detections_.size(); ++i) {
    looks_.push_back(delay_ > 0 ? past_.look_at(detections_[i].box, extent_of(source_.size), delay_)
                                : Look({shell_.sampled(first_patch_ + i), Look::kGrid.pixels()}));
  }
}

void TrackSet::observe() {
  const Similarity& camera = source_.camera.motion();
  const bool cut = source_.camera.saw_a_cut();
  if (options_.max_delay > 0) {
    past_.now().camera = camera;
    past_.now().cut = cut;
  }
  // Boxes of an earlier scene say nothing of this one.
  for (int ago = 0; ago < delay_; ++ago) detector_ran_ &= !past_.ago(ago).cut;
  for (const auto& track : tracks_) {
    if (cut) {
      track->lose();
      track->before_cut = true;
    }
    if (!source_.size.empty()) track->observe(camera, source_.expected);
    if (options_.max_delay == 0) continue;
    if (std::ssize(track->steps) >= options_.max_delay) track->steps.erase(track->steps.begin());
    track->steps.push_back(Step::between(track->before, track->motion.box()));
    if (detector_ran_) look_back(*track);
  }
}

/// Finds how the track has moved since the frame that the detector saw.
void TrackSet::look_back(TrackRecord& track) const {
  track.since_detector = track.coasted_since_detector = {};
  for (int ago = 0; ago < delay_; ++ago) {
    const Past::Moment& then = past_.ago(ago);
    const Vec2 centre = track.coasting.box().centre - track.coasted_since_detector.shift;
    const Step coasted{then.camera.at(centre) + track.coasting.velocity() * then.frames,
                       Vec2{1, 1} * then.camera.scale()};
    const bool guided = track.model && ago < std::ssize(track.steps);
    track.coasted_since_detector = track.coasted_since_detector + coasted;
    track.since_detector = track.since_detector + (guided ? track.steps.rbegin()[ago] : coasted);
  }
}

void TrackSet::update() {
  named_.clear();
  starting_.clear();
  observe();
  if (detector_ran_) {
    read_looks();
    association_.match(tracks_, detections_, looks_);
    if (!tracks_.empty()) scene_.count_births(detections_);
    if (source_.size.empty()) scene_.widen(detections_);
    mark_merged_detections();
    for (const auto& track : tracks_) {
      if (track->measurement == kUnmatched && track->age >= delay_) count_miss(*track);
    }
    if (delay_ > 0) catch_up();
  }
  for (const auto& track : tracks_) {
    if (track->measurement == kUnmatched) {
      track->go_on(source_.tick.frames);
    } else {
      correct(*track);
    }
  }
  if (detector_ran_) start_tracks();
  for (const auto& track : tracks_) {
    if (track->measurement == kUnmatched) continue;
    if (!track->has_id() && has_earned_id(*track)) {
      named_.push_back(track.get());
      track->life = Life::tracked;
    }
    if (source_.size.empty()) continue;
    learn_look(*track);
    // An object that shares its box with another may be the one behind, and keeps its model.
    const Measurement& detection = detections_[track->measurement];
    const bool clear =
        detection.strength > Strength::weak && !detection.crowded && !detection.merged;
    if (!track->model || (track->off_target && clear)) starting_.push_back(track.get());
  }
  std::erase_if(tracks_, [&](const auto& track) { return is_over(*track); });
  if (named_.empty()) report();
}

void TrackSet::finish(std::vector<TrackRecord*>& starting) {
  for (TrackRecord* track : named_) track->id = shell_.take_id();
  if (!named_.empty()) report();
  starting.insert(starting.end(), starting_.begin(), starting_.end());
}

void TrackSet::mark_merged_detections() {
  for (const auto& track : tracks_) {
    if (track->measurement != kUnmatched || !track->has_id() || track->before_cut ||
        track->frames_undetected > frames_in(source_.clock, kMergedSeconds))
      continue;
    detections_.for_each_cover(
        track->since_detector.back(track->motion.box()),
        [&](int index, float share) { detections_[index].merged |= share > kCovered; });
  }
}

void TrackSet::count_miss(TrackRecord& track) {
  ++track.misses;
  if (track.life == Life::lost) return;
  // The filter of an object that went behind another would follow the one in front.
  if (track.misses > options_.max_misses ||
      detections_.covered(track.since_detector.back(track.motion.box())) > kCovered) {
    track.lose();
  }
}

/// Moves late detections to where their objects are now.
void TrackSet::catch_up() {
  std::vector<int> strays;
  std::vector<std::optional<Pose>> boxes;
  scouted_.assign(detections_.size(), std::nullopt);
  for (int index = 0; index < detections_.size(); ++index) {
    Measurement& one = detections_[index];
    const TrackRecord* track = one.track == kUnmatched ? nullptr : tracks_[one.track].get();
    if (track != nullptr && track->found &&
        overlap_of(track->since_detector.ahead(one.box), track->motion.box()) > kSameObject) {
      one.box = track->since_detector.ahead(one.box);
    } else if (track != nullptr || standing(index) > Strength::weak) {
      strays.push_back(index);
      boxes.emplace_back(one.box);
    }
  }
  const bool scouts = !looks_.empty() && !strays.empty();
  if (scouts) {
    // A frame takes no more than a few times the usual work.
    const auto searching = std::ranges::count_if(tracks_, &TrackRecord::searched);
    const int hops = static_cast<int>((searching + 10) / std::ssize(strays));
    scouts_.catch_up(past_, extent_of(source_.size), delay_, std::min(std::max(hops, 2), delay_),
                     boxes);
  }
  for (std::size_t i = 0; i < strays.size(); ++i) {
    Measurement& one = detections_[strays[i]];
    if (const std::optional<Pose>& box = boxes[i]; scouts && box) {
      scouted_[strays[i]] = Step::between(one.box, *box);
      one.box = *box;
    } else if (one.track != kUnmatched) {
      one.box = tracks_[one.track]->coasted_since_detector.ahead(one.box);
    }
  }
  detections_.fill_grid();
}

void TrackSet::correct(TrackRecord& track) {
  track.confident = track.confident || standing(track.measurement) == Strength::confident;
  const Vec2 velocity = track.coasting.velocity();
  const bool coasted = delay_ > 0 && !track.found && !scouted_[track.measurement];
  track.correct(detections_[track.measurement], scene_.noises, options_.smooth);
  if (!coasted) return;
  // The new velocity has held since the detector's frame.
  const Step gained{(track.motion.velocity() - velocity) * static_cast<float>(delay_)};
  track.motion.place(gained.ahead(track.motion.box()));
  track.coasting = track.motion;
}

void TrackSet::learn_look(TrackRecord& track) {
  if (looks_.empty()) return;
  const Look& seen = looks_[track.measurement];
  if (!track.look) {
    track.look = std::make_unique<Look>(seen);
    return;
  }
  const Measurement& detection = detections_[track.measurement];
  const bool clear = !detection.crowded && !detection.merged;
  // A filter that rests cannot notice that its object has changed.
  if (!track.searched && scene_.looks.evidence(*track.look, seen) < 0) track.off_target = true;
  if (detection.strength > Strength::weak) {
    scene_.looks.learn(*track.look, seen, true);
    const auto other = static_cast<int>((track.measurement + 1 + track.age) % detections_.size());
    if (other != track.measurement && detections_[other].strength > Strength::weak &&
        overlap_of(detections_[other].box, detection.box) == 0)
      scene_.looks.learn(*track.look, looks_[other], false);
  }
  track.look->blend(seen,
                    std::max(kLookRate, 1 / static_cast<float>(track.hits)) * (clear ? 1 : 0.1F));
}

Strength TrackSet::standing(int measurement) const {
  return detections_.standing(measurement, [&](int track) { return tracks_[track]->has_id(); });
}

void TrackSet::start_tracks() {
  for (int index = 0; index < detections_.size(); ++index) {
    const Measurement& one = detections_[index];
    const Strength strength = one.track == kUnmatched ? standing(index) : Strength::weak;
    if (strength == Strength::weak) continue;
    // Where a track was just missed, a nested box is likely what still shows of it.
    if ((one.probability < kFaint || one.merged) && detections_.is_nested(index)) continue;
    TrackRecord& track =
        *tracks_.emplace_back(std::make_unique<TrackRecord>(one, scene_.noises.noise()));
    track.confident = strength == Strength::confident;
    track.serial = next_serial_++;
    track.source = number_;
    track.measurement = index;
    track.job.frame = source_.frame;
    track.job.state.frame_size = extent_of(source_.size);
    track.age = delay_;
    if (delay_ == 0) continue;
    if (const std::optional<Step>& step = scouted_[index]) {
      const Vec2 each = step->shift * (1 / static_cast<float>(delay_));
      track.steps.assign(delay_, {each});
      track.motion.set_velocity(each - source_.camera.motion().at(one.box.centre));
      track.coasting = track.motion;
    }
  }
}

bool TrackSet::has_earned_id(const TrackRecord& track) const {
  if (track.hits < options_.min_detections) return false;
  if (track.confident) return true;
  const int doubled = detections_.doubled_track(track.measurement);
  if (doubled != kUnmatched && track.hits < std::min(tracks_[doubled]->hits, kDoubledHits))
    return false;
  const bool faint = track.probability < kEvenChance || detections_.is_nested(track.measurement);
  const float frames = faint ? frames_in(source_.clock, kFaintSeconds) : 0;
  return track.hits >= 2 && static_cast<float>(track.age + 1) >= std::max(frames, kDoubtfulFrames);
}

void TrackSet::forget_lost(float frames, std::size_t& most) {
  std::erase_if(tracks_, [&](const auto& track) {
    if (most == 0 || track->life != Life::lost || track->frames_hidden < frames) return false;
    --most;
    return true;
  });
}

bool TrackSet::is_over(const TrackRecord& track) const {
  return track.frames_hidden > static_cast<float>(options_.max_lost_frames) + 0.5F ||
         (!track.has_id() && (track.misses > 0 || track.before_cut));
}

Track TrackSet::describe(const TrackRecord& track) const {
  Track out;
  const bool detected = track.measurement != kUnmatched;
  const Pose box = track.motion.box();
  out.id = track.id;
  out.source = number_;
  out.box = box_of(box);
  out.class_id = track.classes.leader;
  out.score = track.score;
  out.confidence =
      track.model ? track.job.state.confidence : 1 / static_cast<float>(1 + track.misses);
  out.detection = detected ? detections_[track.measurement].index : -1;
  const Vec2 velocity = (track.motion.velocity() + source_.camera.motion().at(box.centre) *
                                                       (1 / std::max(source_.tick.frames, 1e-3F))) *
                        static_cast<float>(1 / source_.clock.interval());
  out.velocity = {velocity.x, velocity.y};
  out.age = track.age;
  out.angle = degrees_of(track.turned());
  return out;
}

void TrackSet::report() {
  reported_.clear();
  for (const auto& track : tracks_) {
    if (track->life == Life::tracked) reported_.push_back(describe(*track));
  }
  // A track that had to be seen again gets its id after younger ones.
  if (!std::ranges::is_sorted(reported_, {}, &Track::id))
    std::ranges::sort(reported_, {}, &Track::id);
}

}  // namespace kcf::mot
