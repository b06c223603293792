#include "track/long_term/long_term.hpp"

#include <algorithm>

#include "track/box.hpp"
#include "track/long_term/match.hpp"

namespace kcf {
namespace {

/// Above these confidences a target's place is kept, and its model.
constexpr float kPlaced = 0.9F;
constexpr float kTrusted = 0.97F;

/// The frames from one copy of a model to the next, and from one look around to the next.
constexpr Frames kCopyEvery = 6;
constexpr Frames kLookEvery = 6;

/// A new target gets a look in each frame, until so many places around it have had one.
constexpr Frames kFirstLooks = 8;

/// The work of one frame, whatever the number of targets.
constexpr std::size_t kMostSearches = 4;
constexpr std::size_t kMostCopies = 8;
constexpr std::size_t kMostLooks = 64;

/// A look around goes this share of a search window from the target. It leaves this much of the
/// score of earlier look-alikes, and what reaches this share of it gets a second look.
constexpr float kRing = 0.7F;
constexpr float kFading = 0.98F;
constexpr float kSuspect = 0.7F;

/// A look-alike scores more once the target is no longer beside it, and more so the more alike it
/// is. Within so many box sides of its place, a find must beat it by this share of its square.
constexpr float kOverLookAlike = 1.4F;
constexpr float kLookAlikeReach = 1;

/// A find must beat the mean best odds of the earlier searches by a margin, within bounds. The
/// first searches have no such mean.
constexpr Frames kFirstSearches = 6;
constexpr float kFirstBar = -1;
constexpr float kOverClutter = 1;
constexpr float kLowestBar = -1.5F;
constexpr float kHighestBar = 1;
constexpr float kClutterRate = 0.05F;

/// Away from the filter's box it must also beat that box's odds by these margins: those of a close
/// look, and for so many frames those of its belief.
constexpr float kOverOwn = 1;
constexpr float kOverBelief = 3;
constexpr Frames kFramesInDoubt = 12;

/// The evidence that a lead must gather, and what is left of it after a search.
constexpr float kEnough = 2.5F;
constexpr float kEvidenceLeft = 0.9F;

constexpr float kHopeless = -8;

/// Whether the filter has a match, and the box is on the target with at least that confidence.
bool is_sure(const Target& target, float confidence) {
  return target.belief.confidence() > confidence && !target.belief.is_lost() &&
         !is_lost(target.job.state);
}

/// Whether another target has been at `pose`, and tracked, for all of this one's absence.
bool is_taken(const Pose& pose, const Target& target, TargetList all) {
  return std::ranges::any_of(all, [&](const Target* other) {
    return other->source == target.source &&
           other->long_term->since_lost >= target.long_term->missing &&
           overlap_of(other->job.state.pose, pose) > 0.5F;
  });
}

bool is_look_alike(const Job& look, const LongTermState& memory) {
  const Pose& home = memory.trusted.pose;
  const Vec2 place = (look.state.pose.centre - home.centre) / home.size;
  const bool is_there =
      length_of(place - memory.look_alike_at) < std::min(kLookAlikeReach, length_of(place));
  const float margin = is_there ? kOverLookAlike * memory.look_alike : 0;
  return look.seen.score <= memory.usual_score * memory.look_alike * (1 + margin);
}

/// Moves what is known of a lost target's place with the picture.
void follow_camera(LongTermState& memory) {
  if (length_of(memory.shift) == 0) return;
  memory.trusted = placed(memory.trusted, {memory.trusted.pose.centre + memory.shift,
                                           memory.trusted.pose.size, memory.trusted.pose.angle});
  if (memory.lead) {
    memory.lead->pose.centre = memory.lead->pose.centre + memory.shift;
  } else {
    memory.lead = {memory.trusted.pose};
  }
}

/// Makes `pose` the lead, and returns its evidence. `gain` is the odds by which it beat what it had
/// to in this search.
float follow_lead(LongTermState& memory, const Pose& pose, float gain) {
  const std::optional<Lead>& last = memory.lead;
  const bool goes_on = last && length_of((pose.centre - last->pose.centre) / last->pose.size) < 1;
  memory.lead = {pose, gain > 0 ? (goes_on ? kEvidenceLeft * last->evidence : 0) + gain : 0};
  return memory.lead->evidence;
}

}  // namespace

bool is_trusted(const Target& target) { return is_sure(target, kTrusted); }

void begin_long_term(Engine& engine, Target& target) {
  Engine::OwnedModel model =
      target.long_term ? std::move(target.long_term->model) : engine.make_model();
  target.long_term = std::make_unique<LongTermState>();
  target.long_term->model = std::move(model);
  target.long_term->trusted = target.job.state;
  engine.copy_model(target.job.model, target.long_term->model.get());
}

LongTerm::LongTerm(Engine& engine, const Options& options, Observer observer)
    : engine_(engine),
      threshold_(options.lost_threshold),
      observer_(std::move(observer)),
      search_(engine) {
  engine.reserve(kMostLooks, 0);
  probes_.reserve(kMostLooks);
  listed_.reserve(kMostLooks);
}

void LongTerm::start(TargetList targets) {
  for (Target* target : targets) begin_long_term(engine_, *target);
}

template <typename Due>
TargetList LongTerm::choose(TargetList targets, Frames LongTermState::*waited, std::size_t most,
                            const Due& due) {
  chosen_.clear();
  chosen_.reserve(targets.size());
  for (Target* target : targets) {
    if (due(*target, ++(*target->long_term.*waited))) chosen_.push_back(target);
  }
  const std::span first = std::span(chosen_).first(std::min(chosen_.size(), most));
  std::ranges::partial_sort(
      chosen_, chosen_.begin() + std::ssize(first), {},
      [&](const Target* target) { return std::pair(-(*target->long_term.*waited), target->id); });
  for (Target* target : first) *target->long_term.*waited = 0;
  return first;
}

void LongTerm::review(TargetList targets) {
  for (Target* target : targets) {
    LongTermState& memory = *target->long_term;
    if (target->belief.is_lost()) {
      ++memory.missing;
      memory.since_lost = 0;
      follow_camera(memory);
    } else {
      ++memory.since_lost;
      memory.end_absence();
      if (!is_sure(*target, kPlaced)) continue;
      memory.trusted.pose = target->job.state.pose;
      memory.usual_score +=
          (memory.usual_score > 0 ? 0.05F : 1) * (target->job.seen.score - memory.usual_score);
    }
  }
  const auto to_look = [](const Target& target, Frames waited) {
    return (waited >= kLookEvery || target.long_term->looks <= kFirstLooks) &&
           is_sure(target, kPlaced);
  };
  const auto to_copy = [](const Target& target, Frames waited) {
    return waited >= kCopyEvery && is_trusted(target);
  };
  const auto lost = [](const Target& target, Frames) { return target.belief.is_lost(); };
  look_around(choose(targets, &LongTermState::since_look, kMostLooks, to_look));
  for (Target* target : choose(targets, &LongTermState::since_search, kMostSearches, lost))
    search(*target, targets);
  for (Target* target : choose(targets, &LongTermState::since_copy, kMostCopies, to_copy))
    keep_copy(*target);
}

void LongTerm::keep_copy(Target& target) {
  engine_.copy_model(target.job.model, target.long_term->model.get());
  target.long_term->trusted = target.job.state;
}

/// Probes one place beside each target. What may be a look-alike gets the next probe too, since a
/// filter sees best in the middle of its window.
void LongTerm::look_around(TargetList targets) {
  if (targets.empty()) return;
  probes_.clear();
  listed_.clear();
  for (const Target* target : targets) {
    LongTermState& memory = *target->long_term;
    Pose pose = target->job.state.pose;
    // A ring just outside the target's window, by the golden angle.
    const Vec2 way = rotated({1, 0}, 2.39996F * static_cast<float>(memory.looks % 4096));
    if (!memory.look_again) ++memory.looks;
    const Vec2 ring =
        way * (kRing / std::max(std::abs(way.x), std::abs(way.y))) * target->job.state.context;
    pose.centre = pose.centre + memory.look_again.value_or(ring) * pose.size;
    listed_.push_back(&probes_.emplace_back(trusted_job(*target, pose)));
  }
  engine_.probe(listed_);
  engine_.wait();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    LongTermState& memory = *targets[i]->long_term;
    const Pose& own = targets[i]->job.state.pose;
    const Observation& seen = probes_[i].seen;
    const bool was_first = !std::exchange(memory.look_again, {});
    const float score = seen.score / std::max(targets[i]->job.seen.score, 0.05F);
    memory.look_alike *= kFading;
    if (overlap_of(seen.pose, own) > 0) continue;
    if (was_first && score > kSuspect * memory.look_alike)
      memory.look_again = (seen.pose.centre - own.centre) / own.size;
    if (score <= memory.look_alike) continue;
    memory.look_alike = score;
    memory.look_alike_at = (seen.pose.centre - own.centre) / own.size;
  }
}

void LongTerm::search(Target& target, TargetList all) {
  LongTermState& memory = *target.long_term;
  const std::span<const Job> looks = search_.run(target);
  const auto odds_of = [&](const Job& look) {
    const bool is_other = is_look_alike(look, memory) || is_taken(look.state.pose, target, all);
    return is_other ? kHopeless : std::max(match_odds(look, looks, memory), kHopeless);
  };
  const Job& best = *std::ranges::max_element(looks, {}, odds_of);
  const float odds = odds_of(best);
  const bool is_own = overlap_of(best.state.pose, target.job.state.pose) > 0.5F;
  float bar = memory.searches < kFirstSearches
                  ? kFirstBar
                  : clamped(memory.clutter + kOverClutter, kLowestBar, kHighestBar);
  if (!is_own) {
    // A loss that has only just begun may be a few bad frames.
    const float benefit = memory.missing <= kFramesInDoubt ? kOverBelief : 0;
    bar = std::max({bar, match_odds(looks.front(), looks, memory) + kOverOwn,
                    log_odds(target.belief.gathered()) + benefit});
  }
  const float evidence = follow_lead(memory, best.state.pose, odds - bar);
  if (observer_) observer_(target, looks);
  ++memory.searches;
  // A lead that is gaining must not raise its own bar.
  if (evidence == 0 || memory.searches <= kFirstSearches) {
    memory.clutter +=
        std::max(1 / static_cast<float>(memory.searches), kClutterRate) * (odds - memory.clutter);
  }
  if (evidence < kEnough || observer_) return;

  if (!is_own) {
    engine_.copy_model(memory.model.get(), target.job.model);
    target.job.seen = best.seen;
    target.job.state = placed(best.state, best.state.pose);
  }
  // What it has beaten adds to its odds.
  target.belief.restart(std::max(chance_of(2 * odds - bar), target.belief.gathered()), threshold_);
  memory.lead.reset();
}

}  // namespace kcf
