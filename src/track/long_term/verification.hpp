#pragma once

#include <optional>

#include "track/long_term/long_term_state.hpp"

// How likely one box in one frame is to hold the target. All odds are natural logarithms.

namespace kcf {

/// A box that the target's filter has looked at.
struct Candidate {
  TargetState state;  ///< What the target's would become.
  Observation seen;
  std::optional<AppearanceDistance> appearance;  ///< Empty if the budget did not allow it.
  bool distractor = false;                       ///< Whether it is known to be something else.
};

// The terms of three logistic models, or their weights. docs/long-term.md has the equations, and
// benchmarks/tracking/fit_weights.py compares the weights with a fit.

/// That a proposal is the target, before the filter has seen it.
struct RankingTerms {
  float cascade_score;
  float target_distance;  ///< Both distances enter as logarithms.
  float distractor_distance;
};

/// That a box is the missing target.
struct DetectionTerms {
  float bias;
  float peak;
  float confident_similarity;
  float colour_overlap;
  float colour_contrast;
  float size_change;
  float distance_ratio;
};

/// That the box of the target's own filter carries on from where it was last seen well.
struct ContinuityTerms {
  float peak_ratio;
  float colour_contrast_change;
  float colour_overlap_change;
  float target_distance;
  float distractor_distance;
};

RankingTerms ranking_terms(const Proposal& proposal);
DetectionTerms detection_terms(const Candidate& candidate, const LongTermState& memory);
ContinuityTerms continuity_terms(const Candidate& own, const LongTermState& memory);

/// Whether the target is worth a search: it is missing, its peak or its confidence has dropped, or
/// a tentative track is gaining on it.
bool is_uncertain(const Job& job, const LongTermState& memory);

/// Whether that search's peak fell as sharply as it does under an occlusion.
bool has_vanished(const Job& job, const LongTermState& memory);

/// Whether that search saw the target well enough to remember it.
bool is_seen_well(const Job& job);

/// Moves the running means towards that search.
void update_means(const Job& job, LongTermState& memory);

/// Orders proposals before the filter has seen them. Higher is better.
float rank_of(const Proposal& proposal);

/// The odds that a box is the missing target.
float odds_of(const Candidate& candidate, const LongTermState& memory);

/// The odds that the box of the target's own filter carries on from where it was last seen well.
float continuity_of(const Candidate& own, const LongTermState& memory);

/// No box with lower odds is taken for a missing target, unless the scene has nothing like it.
constexpr float kLeastOdds = -3.3F;

/// Whether a box may be the target at all: the filter holds it, and it is no known distractor.
bool is_eligible(const Candidate& candidate);

/// Whether a find should be verified again, once it has been centred or in the next frame.
bool is_worth_refining(const Candidate& candidate, const LongTermState& memory);

}  // namespace kcf
