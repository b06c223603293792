#include "track/belief.hpp"

#include "core/archive.hpp"
#include "track/fitted_weights.hpp"

namespace kcf {
namespace {

/// The usual values are means over at most about so many frames.
constexpr int kUsualFrames = 200;
constexpr float kRecentRate = 0.15F;
constexpr float kShockLeft = 0.99F;  ///< After a frame.
constexpr float kDoubtLeft = 0.97F;
constexpr float kWeakPeak = 0.6F;

/// The confidence is at most so many times the frame's own, so that a filter without a match is
/// reported as lost by default, however unlike the fitted footage its frames are.
/// `classic` learns fastest whatever it holds.
float most_over_frame(Preset preset) { return preset == Preset::classic ? 3 : 10; }

}  // namespace

BeliefTerms Belief::update(const Options& options, const Job& job) {
  const auto& [state, seen] = std::tie(job.state, job.seen);
  // A black or a white frame hides the target, and says nothing of where it is afterwards.
  if (seen.blank) {
    confidence_ = 0;
    lost_ = options.lost_threshold > 0;
    return {};
  }
  const float steadiness = closeness(seen.box_likeness);
  const float lock = closeness(seen.window_likeness);
  if (frames_ == 0) {
    usual_steadiness_ = steadiness;
    usual_lock_ = recent_lock_ = lock;
  }
  const float peak = ratio_to_usual(seen.peak, state.mean_peak);
  shock_ = std::max(shock_ * kShockLeft, clamped(1 - seen.window_likeness, 0, 1) * (1 - peak));
  doubt_ = std::max(doubt_ * kDoubtLeft, 1 - state.confidence);
  const BeliefTerms terms{.bias = 1,
                          .match = clamped(log_odds(state.confidence), -7, 7),
                          .no_match = kcf::is_lost(state) ? 1.0F : 0.0F,
                          .peak_ratio = peak,
                          .weak_peak = std::max(kWeakPeak - peak, 0.0F),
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
  const BeliefWeights& weights = kBeliefWeights[static_cast<int>(options.preset())];
  const float stays = chance_of(weighted_sum(weights.stay, terms));
  const float comes_back = chance_of(weighted_sum(weights.come_back, terms));
  gathered_ = clamped(gathered_ * stays + (1 - gathered_) * comes_back, 0, 1);
  confidence_ = std::min(gathered_, most_over_frame(options.preset()) * state.confidence);
  lost_ = confidence_ < needed_confidence(options.lost_threshold, lost_);
  // A filter that learns its way to a weak match on the background must not end the search.
  if (lost_ && options.long_term) gathered_ = confidence_;

  frames_ = std::min(frames_ + 1, kUsualFrames);
  const float rate = state.confidence * state.confidence / static_cast<float>(frames_);
  usual_steadiness_ += rate * (steadiness - usual_steadiness_);
  usual_lock_ += rate * (lock - usual_lock_);
  recent_lock_ += kRecentRate * (lock - recent_lock_);
  return terms;
}

void Belief::transfer(const Archive& archive) {
  archive.field("gathered", gathered_, 0, 1);
  archive.field("confidence", confidence_, 0, 1);
  archive.field("lost", lost_);
  archive.field("recent_lock", recent_lock_, -1, 10);
  archive.field("shock", shock_, 0, 1);
  archive.field("doubt", doubt_, 0, 1);
  archive.field("frames", frames_, 0, kUsualFrames);
  archive.field("usual_steadiness", usual_steadiness_, -1, 10);
  archive.field("usual_lock", usual_lock_, -1, 10);
}

Belief Belief::of_one_frame(float confidence, bool lost) {
  Belief belief;
  belief.gathered_ = belief.confidence_ = confidence;
  belief.lost_ = lost;
  return belief;
}

}  // namespace kcf
