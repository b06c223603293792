#include "track/long_term/match.hpp"

#include "track/fitted_weights.hpp"

namespace kcf {

MatchTerms match_terms(const Job& look, std::span<const Job> looks, const LongTermState& memory) {
  const Observation& seen = look.seen;
  const Pose& home = memory.trusted.pose;
  const float sides =
      length_of(seen.pose.centre - home.centre) / (std::sqrt(home.size.x) * std::sqrt(home.size.y));
  const auto missing = static_cast<float>(std::clamp<Frames>(memory.missing, 1, 100));
  const float usual = std::max(memory.usual_score, 0.05F);
  const float merit = std::max(merit_of(look), 0.05F);
  float others = 0.5F * merit;
  for (const Job& other : looks) {
    if (overlap_of(other.state.pose, look.state.pose) < 0.2F)
      others = std::max(others, merit_of(other));
  }
  return {.bias = 1,
          .match = clamped(log_odds(look.state.confidence), -7, 7),
          .peak_ratio = peak_ratio(look),
          .score_ratio = clamped(seen.score / usual, 0, 1.2F),
          .over_look_alike = clamped(seen.score / usual - memory.look_alike, -0.5F, 0.5F),
          .over_others = clamped(1 - others / merit, -0.5F, 0.5F),
          .rival = rival_ratio(seen),
          .colour_overlap = seen.colour_overlap,
          .colour_contrast = seen.colour_contrast,
          .box_likeness = seen.box_likeness,
          .window_likeness = seen.window_likeness,
          .distance = std::log1p(sides),
          .leap = std::log1p(sides) * std::exp(-missing / 15),
          .absence = std::log(missing)};
}

float match_odds(const Job& look, std::span<const Job> looks, const LongTermState& memory) {
  return weighted_sum(kMatchWeights, match_terms(look, looks, memory));
}

}  // namespace kcf
