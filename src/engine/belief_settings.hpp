#pragma once

namespace kcf {

/// What a frame says about whether a box is on its target, or the weights of that.
struct BeliefTerms {
  float bias;
  float match;  ///< The log-odds of the frame's own confidence.
  float no_match;
  float peak_ratio;
  float weak_peak;
  float colour_overlap;
  float given_likeness;
  float box_likeness;
  float window_likeness;
  float rival;
  float jump;
  float visibility;
  float steadiness;  ///< How little the box's content has changed, on a logarithmic scale.
  float lock;        ///< The same for the whole window: the box moves with the background.
  float usual_steadiness;
  float usual_lock;
  float recent_lock;
  float shock;  ///< The worst recent break in both the peak and the window, as at a cut.
  float doubt;  ///< The worst recent lack of the frame's own confidence.
  float network_odds;
  float network_overlap;

  bool operator==(const BeliefTerms&) const = default;
};

/// A box that is on its target stays there, and one that is off comes back, each by a logistic
/// model.
struct BeliefWeights {
  BeliefTerms stay;
  BeliefTerms come_back;

  bool operator==(const BeliefWeights&) const = default;
};

/// See belief.hpp.
struct BeliefSettings {
  BeliefWeights weights{};
  float lost_threshold = 0;

  /// The confidence is at most so many times the frame's own, so that a filter without a match is
  /// reported as lost by default, however unlike the fitted footage its frames are.
  float most_over_frame = 0;

  bool long_term = false;  ///< Whether a lost target is searched for.
  bool enabled = false;

  bool operator==(const BeliefSettings&) const = default;
};

}  // namespace kcf
