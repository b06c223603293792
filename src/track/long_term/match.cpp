#include "track/long_term/match.hpp"

#include <algorithm>

#include "track/fitted_weights.hpp"

namespace kcf {
namespace {

/// Odds below these all mean that there is nothing.
constexpr float kNothing = -5;

/// The share of a search in a lead's odds, what it leaves of the evidence, and its least share in
/// the clutter.
constexpr float kLeadRate = 0.4F;
constexpr float kEvidenceLeft = 0.85F;
constexpr float kClutterRate = 0.05F;

/// The searches after which the clutter is half known.
constexpr float kClutterSearches = 3;

/// The searches from one sketch of a lead to the next, and the newest sketches, which may be of a
/// lead that is still to win.
constexpr Frames kSketchEvery = 3;
constexpr std::size_t kOpenLeads = 3;

/// In so many frames the target may have gone anywhere.
constexpr float kLeapFrames = 15;

float margin(float odds, float other) { return clamped(odds - std::max(other, kNothing), -3, 5); }

float over_clutter(float odds, const LongTermState& memory) {
  const auto searches = static_cast<float>(memory.searches);
  return margin(odds, memory.clutter) * searches / (searches + kClutterSearches);
}

Lead as_lead(const Pose& pose, float odds, const LongTermState& memory) {
  const std::optional<Lead>& last = memory.lead;
  const float gain = over_clutter(odds, memory);
  if (!last || length_of((pose.centre - last->pose.centre) / last->pose.size) > 0.7F)
    return {pose, odds, gain};
  return {pose, std::lerp(last->odds, odds, kLeadRate),
          std::min(kEvidenceLeft * std::max(last->evidence, 0.0F) + gain, 8.0F)};
}

}  // namespace

MatchTerms match_terms(const Look& look, const LongTermState& memory) {
  const auto& [state, seen] = std::tie(look.job.state, look.job.seen);
  const Vec2 growth = state.pose.size / memory.trusted.pose.size;
  return {.bias = 1,
          .match = clamped(log_odds(state.confidence), -7, 7),
          .peak_ratio = ratio_to_usual(seen.peak, memory.trusted.mean_peak),
          .rival = rival_ratio(seen),
          .jump = jump_of(seen),
          .colour_overlap = seen.colour_overlap,
          .contrast_change = seen.colour_contrast - memory.usual_contrast,
          .concordance = closeness(concordance(memory.sketch, look.sketch)),
          .window_likeness = seen.window_likeness,
          .resize = std::min(std::abs(std::log(growth.x * growth.y)), 2.0F)};
}

float match_odds(const Look& look, const LongTermState& memory) {
  return weighted_sum(kMatchWeights, match_terms(look, memory));
}

void take_as_lead(const Look& look, LongTermState& memory) {
  const float odds = match_odds(look, memory);
  memory.lead = as_lead(look.pose(), odds, memory);
  if (memory.searches++ % kSketchEvery == 0) memory.leads.add(look.sketch);
  const float rate = std::max(1 / static_cast<float>(memory.searches), kClutterRate);
  memory.clutter = std::lerp(memory.clutter, odds, rate / std::max(memory.lead->evidence, 1.0F));
}

FindTerms find_terms(const Look& look, const Errand& errand) {
  const LongTermState& memory = *errand.target->long_term;
  const float odds = match_odds(look, memory);
  float others = kNothing;
  for (const Look& other : errand.looks) {
    if (overlap_of(other.pose(), look.pose()) < 0.2F)
      others = std::max(others, match_odds(other, memory));
  }
  const Lead lead = as_lead(look.pose(), odds, memory);
  const Pose& home = memory.trusted.pose;
  const float distance = std::log1p(length_of(look.pose().centre - home.centre) /
                                    (std::sqrt(home.size.x) * std::sqrt(home.size.y)));
  const auto missing = static_cast<float>(std::clamp<Frames>(memory.missing, 1, 100));
  const float likeness = concordance(memory.sketch, look.sketch);
  return {.bias = 1,
          .odds = lead.odds,
          .evidence = lead.evidence,
          .over_clutter = over_clutter(odds, memory),
          .over_look_alike = margin(odds, memory.look_alike ? memory.look_alike->odds : kNothing),
          .over_others = margin(odds, others),
          .like_surveyed = std::max(memory.surveyed.likeness_of(look.sketch) - likeness, 0.0F),
          .like_clutter = memory.leads.likeness_of(look.sketch, kOpenLeads),
          .distance = distance,
          .leap = distance * std::exp(-missing / kLeapFrames),
          .absence = std::log(missing)};
}

float find_odds(const Look& look, const Errand& errand) {
  return weighted_sum(kFindWeights, find_terms(look, errand));
}

}  // namespace kcf
