#pragma once

#include "engine/state.hpp"

namespace kcf {

class Archive;

/// The best position outside the box against the best of all, in 0..1.
KCF_HOST_DEVICE float rival_ratio(const Observation& seen) {
  constexpr float kNoScore = 0.02F;
  return seen.score > kNoScore ? clamped(seen.rival_score / seen.score, 0, 1) : 1;
}

/// A peak or a score against its running mean, which is 0 before the first.
KCF_HOST_DEVICE float ratio_to_usual(float value, float usual) {
  constexpr float kTypical = 0.6F;
  return clamped(value / (usual > 0 ? usual : kTypical), 0, 1.2F);
}

/// Spreads out the correlations near 1, where most are.
KCF_HOST_DEVICE float closeness(float correlation) {
  return -logf(1.02F - clamped(correlation, 0, 1));
}

KCF_HOST_DEVICE float jump_of(const Observation& seen) { return sqrtf(fminf(seen.jump, 1.0F)); }

KCF_HOST_DEVICE float chance_of(float odds) { return 1 / (1 + expf(-clamped(odds, -30, 30))); }

/// The chance that a box is on its target, gathered over the frames. It is what trackers report.
/// The filter takes no notice of it.
class Belief {
 public:
  /// What the frames have gathered, but no more than the last one allows.
  float confidence() const { return confidence_; }
  bool is_lost() const { return lost_; }

  /// Takes in the frame that gave `seen` and then `state`, and returns what that said.
  KCF_HOST_DEVICE BeliefTerms update(const BeliefSettings& settings, const TargetState& state,
                                     const Observation& seen);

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
  /// The usual values are means over at most about so many frames.
  static constexpr int kUsualFrames = 200;
  static constexpr float kRecentRate = 0.15F;
  static constexpr float kShockLeft = 0.99F;  ///< After a frame.
  static constexpr float kDoubtLeft = 0.97F;
  static constexpr float kWeakPeak = 0.6F;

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

KCF_HOST_DEVICE BeliefTerms Belief::update(const BeliefSettings& settings, const TargetState& state,
                                           const Observation& seen) {
  // A black or a white frame hides the target, and says nothing of where it is afterwards.
  if (seen.blank) {
    confidence_ = 0;
    lost_ = settings.lost_threshold > 0;
    return {};
  }
  const float steadiness = closeness(seen.box_likeness);
  const float lock = closeness(seen.window_likeness);
  if (frames_ == 0) {
    usual_steadiness_ = steadiness;
    usual_lock_ = recent_lock_ = lock;
  }
  const float peak = ratio_to_usual(seen.peak, state.mean_peak);
  shock_ = fmaxf(shock_ * kShockLeft, clamped(1 - seen.window_likeness, 0, 1) * (1 - peak));
  doubt_ = fmaxf(doubt_ * kDoubtLeft, 1 - state.confidence);
  const BeliefTerms terms{.bias = 1,
                          .match = clamped(log_odds(state.confidence), -7, 7),
                          .no_match = kcf::is_lost(state) ? 1.0F : 0.0F,
                          .peak_ratio = peak,
                          .weak_peak = fmaxf(kWeakPeak - peak, 0.0F),
                          .colour_overlap = seen.colour_overlap,
                          .given_likeness = seen.given_likeness,
                          .box_likeness = seen.box_likeness,
                          .window_likeness = seen.window_likeness,
                          .rival = rival_ratio(seen),
                          .jump = jump_of(seen),
                          .visibility = visibility(state, seen.pose),
                          .steadiness = steadiness,
                          .lock = lock,
                          .usual_steadiness = usual_steadiness_,
                          .usual_lock = usual_lock_,
                          .recent_lock = recent_lock_,
                          .shock = shock_,
                          .doubt = doubt_,
                          .network_odds = state.network.odds,
                          .network_overlap = state.network.overlap};
  const BeliefWeights& weights = settings.weights;
  const float stays = chance_of(weighted_sum(weights.stay, terms));
  const float comes_back = chance_of(weighted_sum(weights.come_back, terms));
  gathered_ = clamped(gathered_ * stays + (1 - gathered_) * comes_back, 0, 1);
  confidence_ = fminf(gathered_, settings.most_over_frame * state.confidence);
  lost_ = confidence_ < needed_confidence(settings.lost_threshold, lost_);
  // A filter that learns its way to a weak match on the background must not end the search.
  if (lost_ && settings.long_term) gathered_ = confidence_;

  if (frames_ < kUsualFrames) ++frames_;
  const float rate = state.confidence * state.confidence / static_cast<float>(frames_);
  usual_steadiness_ += rate * (steadiness - usual_steadiness_);
  usual_lock_ += rate * (lock - usual_lock_);
  recent_lock_ += kRecentRate * (lock - recent_lock_);
  return terms;
}

}  // namespace kcf
