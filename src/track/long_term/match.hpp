#pragma once

#include "track/long_term/search.hpp"

// Two logistic models of whether a close look's box holds the target.

namespace kcf {

/// What its appearance says, or the weights of that.
struct MatchTerms {
  float bias;
  float match;  ///< The log-odds of the frame's own confidence.
  float peak_ratio;
  float rival;
  float jump;
  float colour_overlap;
  float contrast_change;
  float concordance;  ///< With the target's sketch, on a logarithmic scale.
  float window_likeness;
  float resize;
};

/// What that says beside all else that is known, or the weights of that.
struct FindTerms {
  float bias;
  float odds;  ///< These two are those of the lead that it would be.
  float evidence;
  float over_clutter;     ///< The odds by its appearance, over those of the earlier leads,
  float over_look_alike;  ///< over those of the look-alike,
  float over_others;      ///< and over those of the search's other looks.
  float like_surveyed;    ///< How much better its sketch fits a look-alike's than the target's.
  float like_clutter;     ///< How well it fits that of a lead that came to nothing.
  float distance;         ///< From where the target was last trusted.
  float leap;             ///< The same, while it cannot have gone far.
  float absence;
};

MatchTerms match_terms(const Look& look, const LongTermState& memory);
float match_odds(const Look& look, const LongTermState& memory);

FindTerms find_terms(const Look& look, const Errand& errand);
float find_odds(const Look& look, const Errand& errand);

/// Makes `look` the lead, and counts it as clutter as far as it is not gaining.
void take_as_lead(const Look& look, LongTermState& memory);

/// Whether the target's own filter has a match at the look's box. That is for the belief to judge.
inline bool is_own(const Look& look, const Target& target) {
  return !is_lost(target.job.state) && overlap_of(look.pose(), target.job.state.pose) > 0.5F;
}

}  // namespace kcf
