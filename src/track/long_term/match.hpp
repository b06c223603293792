#pragma once

#include "track/target.hpp"

namespace kcf {

/// What a close look says about whether its box holds a lost target, or the weights of that.
struct MatchTerms {
  float bias;
  float match;  ///< The log-odds of the frame's own confidence.
  float peak_ratio;
  float score_ratio;
  float over_look_alike;
  float over_others;
  float rival;
  float colour_overlap;
  float colour_contrast;
  float box_likeness;
  float window_likeness;
  float distance;  ///< From where it was last trusted.
  float leap;      ///< The same, while it cannot have gone far.
  float absence;
};

/// What ranks the finds of one model.
inline float merit_of(const Job& look) { return look.seen.peak + look.seen.score; }

/// `look` is one of a search's `looks`.
MatchTerms match_terms(const Job& look, std::span<const Job> looks, const LongTermState& memory);

/// The log-odds that the look's box holds the target.
float match_odds(const Job& look, std::span<const Job> looks, const LongTermState& memory);

}  // namespace kcf
