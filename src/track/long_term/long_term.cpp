#include "track/long_term/long_term.hpp"

#include <algorithm>

#include "track/long_term/decision.hpp"
#include "track/long_term/distractors.hpp"

namespace kcf {
namespace {

constexpr Frames kTemplateEvery = 2;
constexpr Frames kContextEvery = 16;

/// Sampling costs a GPU a launch and a wait, so a crowd takes its templates together, in one frame
/// of this many. Searches do as well with a template every 12 frames as with one every 2.
constexpr Frames kCrowdEvery = 4;

/// The box sides across the neighbourhood that is scanned in every search.
constexpr float kNeighbourhood = 6;
constexpr int kMostTilesInASearch = 3;

/// Takes one from `left`, if there is any.
bool spend(int& left) { return std::exchange(left, std::max(left - 1, 0)) > 0; }

std::span<Target*> first_of(std::span<Target*> targets, std::size_t count) {
  return targets.first(std::min(targets.size(), count));
}

/// Moves what is known of the target's place with the picture. If that is far from where its filter
/// looked, the place counts as the first frame of a tentative track.
void follow_camera(Target& target) {
  LongTermState& memory = *target.long_term;
  const Vec2 shift = memory.shift;
  if (length_of(shift) == 0) return;
  const auto moved = [&](const Pose& pose) {
    return within_frame({pose.centre + shift, pose.size, pose.angle}, pose.size,
                        target.job.state.frame_size);
  };
  memory.last_good = moved(memory.last_good);
  const Vec2 boxes = shift / memory.before.pose.size;
  if (memory.tentative && memory.is_challenged()) {
    memory.tentative->pose = moved(memory.tentative->pose);
  } else if (std::hypot(boxes.x, boxes.y) > 0.25F) {
    memory.tentative = {moved(memory.before.pose), 1};
  }
}

}  // namespace

LongTerm::LongTerm(Engine& engine, const LongTermParts& parts)
    : engine_(engine),
      parts_(parts),
      sampler_(engine),
      detector_(engine, sampler_, parts.appearance),
      redetector_(engine, sampler_, detector_) {
  filling_.reserve(budget_.templates);
}

void LongTerm::start(TargetList targets) {
  // Bounds the memory in which a GPU hands the pixels over.
  constexpr std::size_t kMostAtOnce = 64;
  for (std::size_t done = 0; done < targets.size(); done += kMostAtOnce) {
    const TargetList some = targets.subspan(done, std::min(targets.size() - done, kMostAtOnce));
    samples_.clear();
    for (Target* target : some) {
      target->long_term = std::make_unique<LongTermState>();
      target->long_term->restart_from(target->job.state);
      target->long_term->gallery.take_template(target->job, false, samples_);
      target->long_term->gallery.take_context(target->job, samples_);
    }
    engine_.sample(samples_);
    engine_.wait();
    for (Target* target : some) target->long_term->gallery.spread_first_template();
  }
}

void LongTerm::review(TargetList targets) {
  ++now_;
  budget_ = {};
  filling_.clear();
  due_.clear();
  for (Target* target : targets) {
    ++target->long_term->age;
    target->job.state.rejected = false;
    if (is_uncertain(target->job, *target->long_term)) {
      due_.push_back(target);
    } else {
      target->long_term->tentative.reset();
    }
  }
  // Those that have waited longest go first.
  std::ranges::sort(due_, {}, [](const Target* target) {
    return std::tuple(target->long_term->searched_at, target->long_term->swept_at, target->id);
  });
  // The same goes for the tiles, among those that get a search.
  std::ranges::sort(first_of(due_, budget_.searches), {}, [](const Target* target) {
    return std::pair(target->long_term->swept_at, target->id);
  });
  for (Target* target : due_) reconsider(*target, targets);
  end_frame(targets);
  take_templates(targets);
}

/// The other targets in its frame that were tracked throughout its absence.
std::span<const Pose> LongTerm::neighbours_of(const Target& target, TargetList all) {
  neighbours_.clear();
  for (const Target* other : all) {
    const LongTermState& memory = *other->long_term;
    if (other != &target && other->source == target.source &&
        memory.age - memory.missed_at > target.long_term->missing &&
        !is_uncertain(other->job, memory)) {
      neighbours_.push_back(other->job.state.pose);
    }
  }
  return neighbours_;
}

/// Decides where an uncertain target is, and whether it is reported as lost.
void LongTerm::reconsider(Target& target, TargetList all) {
  LongTermState& memory = *target.long_term;
  if (memory.missing == 0) memory.vanished = has_vanished(target.job, memory);
  follow_camera(target);
  Candidate own{target.job.state, target.job.seen, {}};
  std::optional<Candidate> found;
  if (spend(budget_.searches)) {
    const Query query{target.job, memory, neighbours_of(target, all)};
    own.appearance = appearance_of(query);
    own.distractor = is_distractor(own, query, sampler_);
    found = search(query);
    count_agreement(own, found, memory);
    if (const std::optional<Candidate> winner = challenge(own, found, memory)) {
      own = *winner;
      target.job.state = own.state;
      target.job.seen = own.seen;
    }
  }
  if (!accept(own, found, memory)) reject(target.job.state);
}

std::optional<Candidate> LongTerm::search(const Query& target) {
  plan_scans(target);
  const std::optional<TentativeTrack>& tentative = target.memory.tentative;
  return redetector_.find(target, regions_,
                          tentative ? std::optional(tentative->pose) : std::nullopt);
}

/// Begins a target's search, and compares the box that its filter found with its gallery.
AppearanceDistance LongTerm::appearance_of(const Query& target) {
  LongTermState& memory = target.memory;
  memory.searched_at = now_;
  detector_.describe(memory.gallery, memory.detector);
  const bool missing = memory.missing > 0 || target.job.state.frames_lost > 0;
  if (memory.detector.is_stale(memory.gallery, missing) && spend(budget_.trainings)) {
    detector_.train(memory.gallery, target.job, memory.detector);
  }
  return detector_.compare(target.job.frame, {&target.job.seen.pose, 1}, memory.detector)[0];
}

/// Fills `regions_` with the target's neighbourhood and, from its second uncertain frame, the next
/// tiles of its sweep.
void LongTerm::plan_scans(const Query& target) {
  LongTermState& memory = target.memory;
  const Vec2 frame = target.job.state.frame_size;
  regions_.clear();
  if (memory.detector.cascade.levels.empty() || !parts_.scans) return;
  const Pose expected{memory.last_good.centre, memory.last_good.size, memory.before.pose.angle};
  regions_.push_back(region_around(expected, kNeighbourhood, frame));
  if (memory.missing == 0) return;
  for (int tiles = 0; tiles < kMostTilesInASearch && budget_.sweep_cells > 0; ++tiles) {
    regions_.push_back(memory.sweep.next(expected, frame));
    budget_.sweep_cells -= regions_.back().grid.cells();
    memory.swept_at = now_;
  }
}

/// Has a target reported as lost whatever its filter believes, unless targets are never lost.
void LongTerm::reject(TargetState& state) const {
  const float threshold = engine_.recipe().lost_threshold;
  if (threshold == 0 || state.frames_lost > 0) return;
  state.rejected = true;
  state.confidence = std::min(state.confidence, std::nextafter(threshold, 0.0F));
}

/// Ends a frame for every target, and leaves those that are worth a template in `due_`.
void LongTerm::end_frame(TargetList targets) {
  due_.clear();
  for (Target* target : targets) {
    Job& job = target->job;
    LongTermState& memory = *target->long_term;
    if (memory.missing == 0) {
      const bool certain = !is_uncertain(job, memory);
      update_means(job, memory);
      if (certain && is_seen_well(job)) {
        memory.last_good = job.state.pose;
        if (memory.age - memory.template_at >= kTemplateEvery) due_.push_back(target);
      }
    }
    memory.may_learn = may_learn(job.state, memory);
    memory.before = job.state;
    memory.last_peak = job.seen.peak;
  }
}

/// Takes templates, and a context, of the targets that have waited longest for them.
void LongTerm::take_templates(TargetList targets) {
  // A target's age counts the frames; the number of calls would not, where sources take turns.
  const bool crowded = std::ssize(due_) > budget_.templates / kTemplateEvery;
  if (due_.empty() || (crowded && targets.front()->long_term->age % kCrowdEvery != 0)) return;
  const auto by_wait = [](Frames LongTermState::*last) {
    return [last](const Target* target) {
      return std::pair(*target->long_term.*last - target->long_term->age, target->id);
    };
  };
  const std::span<Target*> chosen = first_of(due_, budget_.templates);
  std::ranges::partial_sort(due_, due_.begin() + std::ssize(chosen), {},
                            by_wait(&LongTermState::template_at));
  std::ranges::sort(chosen, {}, by_wait(&LongTermState::context_at));
  samples_.clear();
  for (Target* target : chosen) {
    LongTermState& memory = *target->long_term;
    const bool confident = target->job.state.confidence > kConfident;
    memory.gallery.take_template(target->job, confident, samples_);
    memory.template_at = memory.age;
    if (confident && memory.age - memory.context_at >= kContextEvery && spend(budget_.contexts)) {
      memory.gallery.take_context(target->job, samples_);
      memory.context_at = memory.age;
    }
    filling_.push_back(memory.gallery);
  }
  engine_.sample(samples_);
  engine_.release_frames();
}

}  // namespace kcf
