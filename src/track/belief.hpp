#pragma once

#include "engine/job.hpp"

namespace kcf {

class Archive;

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
};

/// A box that is on its target stays there, and one that is off comes back, each by a logistic
/// model.
struct BeliefWeights {
  BeliefTerms stay;
  BeliefTerms come_back;
};

/// The chance that a box is on its target, gathered over the frames. It is what trackers report.
/// The filter takes no notice of it.
class Belief {
 public:
  /// What the frames have gathered, but no more than the last one allows.
  float confidence() const { return confidence_; }
  bool is_lost() const { return lost_; }

  /// Takes in the frame that `job` has just tracked, and returns what that said.
  BeliefTerms update(const Options& options, const Job& job);

  /// Goes on from a box that did not come from the filter. It is lost below `threshold`.
  void restart(float confidence, float threshold) {
    gathered_ = confidence_ = confidence;
    lost_ = confidence < threshold;
    shock_ = doubt_ = 0;
  }

  void transfer(const Archive& archive);

  /// For a target whose tracker was saved without beliefs.
  static Belief of_one_frame(float confidence, bool lost);

 private:
  float gathered_ = 1;
  float confidence_ = 1;
  bool lost_ = false;
  float recent_lock_ = 0;
  float shock_ = 0;
  float doubt_ = 0;

  // The means over the frames that matched well.
  int frames_ = 0;
  float usual_steadiness_ = 0;
  float usual_lock_ = 0;
};

/// The best position outside the box against the best of all, in 0..1.
inline float rival_ratio(const Observation& seen) {
  constexpr float kNoScore = 0.02F;
  return seen.score > kNoScore ? clamped(seen.rival_score / seen.score, 0, 1) : 1;
}

/// A peak or a score against its running mean, which is 0 before the first.
inline float ratio_to_usual(float value, float usual) {
  constexpr float kTypical = 0.6F;
  return clamped(value / (usual > 0 ? usual : kTypical), 0, 1.2F);
}

/// Spreads out the correlations near 1, where most are.
inline float closeness(float correlation) { return -std::log(1.02F - clamped(correlation, 0, 1)); }

inline float jump_of(const Observation& seen) { return std::sqrt(std::min(seen.jump, 1.0F)); }

inline float chance_of(float odds) { return 1 / (1 + std::exp(-clamped(odds, -30, 30))); }

}  // namespace kcf
