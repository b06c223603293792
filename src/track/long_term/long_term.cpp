#include "track/long_term/long_term.hpp"

#include <algorithm>
#include <bit>

#include "track/box.hpp"
#include "track/long_term/match.hpp"

namespace kcf {
namespace {

/// Above these confidences a target's place is kept, and its model.
constexpr float kPlaced = 0.9F;
constexpr float kTrusted = 0.97F;

/// The frames from one copy of a model to the next, and from one survey to the next.
constexpr Frames kCopyEvery = 6;
constexpr Frames kSurveyEvery = 16;

/// The copies of one frame, whatever the number of targets.
constexpr std::size_t kMostCopies = 8;

/// The share of a copy in the sketch, and of a frame in the usual contrast.
constexpr float kSketchRate = 0.5F;
constexpr float kUsualRate = 0.05F;

/// What a look-alike's odds lose with each survey, and by how much a find must beat them.
constexpr float kFading = 0.5F;
constexpr float kOverLookAlike = 0.5F;

/// A find wins with this chance that it holds the target and the filter's own box does not.
constexpr float kEnough = 0.6F;

/// A loss of so many frames may be only a few bad ones. It is more while the filter has a match.
constexpr Frames kFramesInDoubt = 2;
constexpr Frames kFramesWithMatch = 10;

/// A target must be back for so long before its absence ends, and its model is trusted again.
constexpr Frames kProbation = 12;

/// Whether the filter has a match, and the box is on the target with at least that confidence.
bool is_sure(const Target& target, float confidence) {
  return target.job.belief.confidence() > confidence && !target.job.belief.is_lost() &&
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

/// The chance that the filter's own box is still on a lost target, or soon will be.
float plausibility(const Target& target) {
  constexpr float kFrames = 20;
  return std::max(target.job.belief.confidence(), target.job.state.confidence) *
         std::exp(-static_cast<float>(target.long_term->missing) / kFrames);
}

bool is_home(const Pose& pose, const LongTermState& memory) {
  return overlap_of(pose, memory.trusted.pose) > 0.3F;
}

/// Away from the target's place, a find must wait until the loss is real, and beat the look-alike.
bool may_be_look_alike(const Look& look, const Target& target) {
  const LongTermState& memory = *target.long_term;
  if (is_home(look.pose(), memory)) return false;
  if (memory.missing <= (is_lost(target.job.state) ? kFramesInDoubt : kFramesWithMatch))
    return true;
  return memory.look_alike && match_odds(look, memory) < memory.look_alike->odds + kOverLookAlike;
}

/// Whether the filter has left the target's place for that of something that could pass for it.
bool is_on_look_alike(const Pose& pose, const LongTermState& memory) {
  return memory.look_alike && memory.look_alike->odds > 0 && !is_home(pose, memory) &&
         overlap_of(pose, memory.look_alike->pose) > 0.3F;
}

void note_look_alike(const Errand& survey) {
  LongTermState& memory = *survey.target->long_term;
  if (memory.look_alike) memory.look_alike->odds -= kFading;
  for (const Look& look : survey.looks) {
    const float odds = match_odds(look, memory);
    if (!memory.look_alike || odds > memory.look_alike->odds)
      memory.look_alike = {look.pose(), odds};
    memory.surveyed.add(look.sketch);
  }
}

/// Keeps the place of a target that is tracked, and how well it matches.
void note_presence(const Target& target, LongTermState& memory) {
  const float rate = memory.trusted.mean_peak > 0 ? kUsualRate : 1;
  memory.trusted.pose = target.job.state.pose;
  memory.trusted.mean_peak = target.job.state.mean_peak;
  memory.usual_contrast += rate * (target.job.seen.colour_contrast - memory.usual_contrast);
}

/// Moves what is known of a lost target's place with the picture.
void follow_camera(LongTermState& memory) {
  if (length_of(memory.shift) == 0) return;
  memory.trusted = placed(memory.trusted, {memory.trusted.pose.centre + memory.shift,
                                           memory.trusted.pose.size, memory.trusted.pose.angle});
  if (memory.look_alike)
    memory.look_alike->pose.centre = memory.look_alike->pose.centre + memory.shift;
  if (memory.lead) memory.lead->pose.centre = memory.lead->pose.centre + memory.shift;
}

}  // namespace

bool is_trusted(const Target& target) { return is_sure(target, kTrusted); }

void begin_long_term(Engine& engine, Target& target) {
  Engine::OwnedModel model =
      target.long_term ? std::move(target.long_term->model) : engine.make_model();
  target.long_term = std::make_unique<LongTermState>();
  target.long_term->model = std::move(model);
  target.long_term->trusted = target.job.state;
  target.long_term->since_survey = kSurveyEvery;
  engine.copy_model(target.job.model, target.long_term->model.get());
}

LongTerm::LongTerm(Engine& engine, const Options& options, Observer observer)
    : engine_(engine),
      threshold_(options.lost_threshold),
      observer_(std::move(observer)),
      search_(engine, options.threads) {
  listed_.reserve(kMostCopies);
}

void LongTerm::start(TargetList targets) {
  for (Target* target : targets) begin_long_term(engine_, *target);
  sketch(targets, 1);
}

template <typename Due>
void LongTerm::choose(TargetList targets, Frames LongTermState::*waited, std::size_t most,
                      const Due& due) {
  const std::size_t before = chosen_.size();
  for (Target* target : targets) {
    if (due(*target, ++(*target->long_term.*waited))) chosen_.push_back(target);
  }
  const std::span all = std::span(chosen_).subspan(before);
  const std::span first = all.first(std::min(all.size(), most));
  std::ranges::partial_sort(all, all.begin() + std::ssize(first), {}, [&](const Target* target) {
    return std::pair(-(*target->long_term.*waited), target->id);
  });
  for (Target* target : first) *target->long_term.*waited = 0;
  chosen_.resize(before + first.size());
}

void LongTerm::review(TargetList targets) {
  for (Target* target : targets) {
    LongTermState& memory = *target->long_term;
    if (!is_trusted(*target) && is_on_look_alike(target->job.state.pose, memory))
      target->job.belief.restart(0, threshold_);
    if (target->job.belief.is_lost()) {
      ++memory.missing;
      memory.since_lost = 0;
      follow_camera(memory);
    } else {
      memory.lead.reset();
      if (++memory.since_lost >= kProbation) memory.end_absence();
      if (is_sure(*target, kPlaced)) note_presence(*target, memory);
    }
  }
  const auto lost = [](const Target& target, Frames) { return target.job.belief.is_lost(); };
  const auto to_copy = [](const Target& target, Frames waited) {
    return waited >= kCopyEvery && target.long_term->missing == 0 && is_trusted(target);
  };
  const auto to_survey = [](const Target& target, Frames waited) {
    return waited >= kSurveyEvery && is_sure(target, kPlaced);
  };
  chosen_.clear();
  chosen_.reserve(std::bit_ceil(targets.size()));
  choose(targets, &LongTermState::since_copy, kMostCopies, to_copy);
  keep_copies(chosen_);
  chosen_.clear();
  choose(targets, &LongTermState::since_search, Search::kMostLost, lost);
  choose(targets, &LongTermState::since_survey, Search::kMostSurveys, to_survey);
  for (const Errand& errand : search_.run(chosen_)) {
    errand.is_survey() ? note_look_alike(errand) : judge(errand, targets);
  }
}

void LongTerm::keep_copies(TargetList targets) {
  for (Target* target : targets) {
    engine_.copy_model(target->job.model, target->long_term->model.get());
    target->long_term->trusted = target->job.state;
  }
  sketch(targets, kSketchRate);
}

void LongTerm::sketch(TargetList targets, float rate) {
  if (targets.empty()) return;
  listed_.clear();
  for (Target* target : targets) listed_.push_back(&target->job);
  const std::span<const Sketch> sketches = search_.scanner().sketch(listed_);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    auto& values = targets[i]->long_term->sketch.values;
    std::ranges::transform(values, sketches[i].values, values.begin(),
                           [&](float kept, float now) { return std::lerp(kept, now, rate); });
  }
}

/// Moves a lost target to the best of its looks, if that is likely enough to hold it.
void LongTerm::judge(const Errand& errand, TargetList all) {
  Target& target = *errand.target;
  LongTermState& memory = *target.long_term;
  if (observer_) observer_(errand);
  const auto chance_for = [&](const Look& look) {
    const bool is_out = is_own(look, target) || may_be_look_alike(look, target) ||
                        is_taken(look.pose(), target, all);
    return is_out ? 0 : chance_of(find_odds(look, errand));
  };
  const Look& best = *std::ranges::max_element(errand.looks, {}, chance_for);
  const float chance = chance_for(best);
  if (chance * (1 - plausibility(target)) > kEnough && !observer_) {
    engine_.copy_model(memory.model.get(), target.job.model);
    target.job.seen = best.job.seen;
    target.job.state = placed(best.job.state, best.pose());
    target.job.belief.restart(chance, threshold_);
    return;
  }
  const auto rank_of = [&](const Look& look) {
    return std::pair(!is_taken(look.pose(), target, all), match_odds(look, memory));
  };
  take_as_lead(*std::ranges::max_element(errand.looks, {}, rank_of), memory);
}

}  // namespace kcf
