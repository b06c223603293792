#include "track/long_term/verification.hpp"

namespace kcf {
namespace {

constexpr RankingTerms kRankingWeights{
    .cascade_score = 0.03F, .target_distance = -1, .distractor_distance = 0.5F};

constexpr DetectionTerms kDetectionWeights{.bias = -14.1F,
                                           .peak = 9,
                                           .confident_similarity = 2.5F,
                                           .colour_overlap = 8.5F,
                                           .colour_contrast = 5.5F,
                                           .size_change = -1.5F,
                                           .distance_ratio = 3};

constexpr ContinuityTerms kContinuityWeights{.peak_ratio = 10,
                                             .colour_contrast_change = 4,
                                             .colour_overlap_change = 2,
                                             .target_distance = -1,
                                             .distractor_distance = 1.7F};

/// Descriptors further apart than this are simply unrelated, and nearer than that simply equal.
constexpr float kUnrelated = 1.2F;
constexpr float kEqual = 0.03F;

/// A peak below this share of the mean one is weak.
constexpr float kWeakPeak = 0.6F;

/// Confidence has dropped when its odds are this far below their mean.
constexpr float kConfidenceDrop = 2;

float logit(float confidence) {
  const float bounded = clamped(confidence, 1e-4F, 1 - 1e-4F);
  return std::log(bounded / (1 - bounded));
}

/// A ratio test (Lowe 2004). After a long absence, only a box far nearer to the target's templates
/// than to its distractors says anything.
float distance_ratio(const AppearanceDistance& distance) {
  constexpr float kLeastRatio = 2.2F;
  const float ratio = std::min(distance.distractor, kUnrelated) / (distance.target + kEqual);
  return std::log(std::max(ratio / kLeastRatio, 1.0F));
}

float side_of(const Pose& pose) { return std::sqrt(pose.size.x) * std::sqrt(pose.size.y); }

}  // namespace

RankingTerms ranking_terms(const Proposal& proposal) {
  const auto log = [](float distance) { return std::log(distance + 0.05F); };
  return {.cascade_score = proposal.score,
          .target_distance = log(proposal.appearance.target),
          .distractor_distance = log(proposal.appearance.distractor)};
}

DetectionTerms detection_terms(const Candidate& candidate, const LongTermState& memory) {
  const Observation& seen = candidate.seen;
  return {.bias = 1,
          .peak = seen.peak,
          .confident_similarity = seen.confident_similarity,
          .colour_overlap = seen.colour_overlap,
          .colour_contrast = seen.colour_contrast,
          .size_change = std::abs(std::log(side_of(seen.pose) / side_of(memory.last_good))),
          .distance_ratio = candidate.appearance ? distance_ratio(*candidate.appearance) : 0};
}

ContinuityTerms continuity_terms(const Candidate& own, const LongTermState& memory) {
  const auto log = [&](float AppearanceDistance::*distance) {
    return own.appearance ? std::log(std::min(*own.appearance.*distance, kUnrelated) + kEqual) : 0;
  };
  return {.peak_ratio = own.seen.peak / std::max(memory.mean.peak, 0.01F),
          .colour_contrast_change = own.seen.colour_contrast - memory.mean.colour_contrast,
          .colour_overlap_change = own.seen.colour_overlap - memory.mean.colour_overlap,
          .target_distance = log(&AppearanceDistance::target),
          .distractor_distance = log(&AppearanceDistance::distractor)};
}

bool is_uncertain(const Job& job, const LongTermState& memory) {
  if (memory.missing > 0 || job.state.frames_lost > 0) return true;
  if (memory.is_challenged()) return true;
  return memory.before.mean_peak > 0 &&
         (job.seen.peak < kWeakPeak * memory.before.mean_peak ||
          logit(job.state.confidence) < memory.mean_odds - kConfidenceDrop);
}

bool has_vanished(const Job& job, const LongTermState& memory) {
  return job.seen.peak < 0.65F * memory.last_peak;
}

bool is_seen_well(const Job& job) {
  return job.state.confidence >= 0.15F && job.seen.peak >= kWeakPeak * job.state.mean_peak;
}

void update_means(const Job& job, LongTermState& memory) {
  const bool first = memory.before.mean_peak <= 0;
  const auto follow = [&](float& mean, float value) {
    mean += (first ? 1 : 0.1F) * (value - mean);
  };
  follow(memory.mean_odds, logit(job.state.confidence));
  if (!first && !is_seen_well(job)) return;
  for (const auto part :
       {&Observation::peak, &Observation::colour_overlap, &Observation::colour_contrast}) {
    follow(memory.mean.*part, job.seen.*part);
  }
}

float rank_of(const Proposal& proposal) {
  return weighted_sum(kRankingWeights, ranking_terms(proposal));
}

float odds_of(const Candidate& candidate, const LongTermState& memory) {
  return weighted_sum(kDetectionWeights, detection_terms(candidate, memory));
}

float continuity_of(const Candidate& own, const LongTermState& memory) {
  return weighted_sum(kContinuityWeights, continuity_terms(own, memory));
}

bool is_eligible(const Candidate& candidate) {
  return candidate.state.frames_lost == 0 && !candidate.distractor;
}

bool is_worth_refining(const Candidate& candidate, const LongTermState& memory) {
  constexpr float kHopeless = -6;
  return !candidate.distractor &&
         odds_of(candidate, memory) > std::min(kHopeless, memory.clutter.outstanding() - 1.5F);
}

}  // namespace kcf
