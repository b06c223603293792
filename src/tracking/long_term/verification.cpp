#include "tracking/long_term/verification.hpp"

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

/// A find must beat the clutter's odds by the first, and needs nothing more at the second.
constexpr float kClearance = 0.8F;
constexpr float kOutstanding = 3;

/// Odds that suffice in any clutter.
constexpr float kMostNeeded = 1.8F;

/// What a missing target's boxes must reach. One that vanished is probably hidden, and what the
/// filter finds is something else; one that faded has probably changed its appearance.
struct Thresholds {
  float continuous_at_once;  ///< The odds of its own box, in the frame in which its peak collapsed.
  float continuous_later;    ///< The same in the next frames,
  Clock continuous_frames;   ///< of which there are this many.
  float near;                ///< The odds of a find close by, while the clutter is unknown,
  float far;                 ///< of one further away,
  float least;               ///< and of one in a scene with nothing like the target.
};

constexpr Thresholds kAfterVanishing{5, 7, 4, 0, 2, -2.6F};
constexpr Thresholds kAfterFading{2.5F, 4, 20, 0, 2, -2.5F};

const Thresholds& thresholds_for(const LongTermState& memory) {
  return memory.vanished ? kAfterVanishing : kAfterFading;
}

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

/// Whether a box is so close to where the target was last seen that it may have got there unseen.
bool is_near(const Candidate& candidate, const LongTermState& memory) {
  const Vec2 away = candidate.seen.pose.centre - memory.last_good.centre;
  return std::hypot(away.x, away.y) < 2.5F * side_of(memory.last_good);
}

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
  return memory.before.mean_peak > 0 && job.seen.peak < kWeakPeak * memory.before.mean_peak &&
         logit(job.state.confidence) < memory.mean_odds - 1.5F;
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

bool may_learn(const LongTermState& memory) {
  return memory.missing == 0 ||
         (!memory.vanished && memory.hits == 0 && memory.missing < kAfterFading.continuous_frames);
}

float rank_of(const Proposal& proposal) {
  return weighted_sum(kRankingWeights, ranking_terms(proposal));
}

float odds_of(const Candidate& candidate, const LongTermState& memory) {
  return weighted_sum(kDetectionWeights, detection_terms(candidate, memory));
}

bool is_continuous(const Candidate& own, const LongTermState& memory) {
  const Thresholds& thresholds = thresholds_for(memory);
  const bool strayed = memory.missing > 0 && memory.vanished && !is_near(own, memory);
  if (own.state.frames_lost > 0 || memory.missing >= thresholds.continuous_frames || strayed ||
      memory.hits > 0) {
    return false;
  }
  const float odds = weighted_sum(kContinuityWeights, continuity_terms(own, memory));
  return odds > (memory.missing == 0 ? thresholds.continuous_at_once : thresholds.continuous_later);
}

float margin_of(const Candidate& candidate, const LongTermState& memory) {
  if (candidate.state.frames_lost > 0 || candidate.distractor) return -INFINITY;
  const Thresholds& thresholds = thresholds_for(memory);
  float needed = is_near(candidate, memory) ? thresholds.near : thresholds.far;
  if (memory.clutter.is_known()) {
    needed = clamped(memory.clutter.value() + kClearance, thresholds.least, kMostNeeded);
  }
  return odds_of(candidate, memory) - std::min(needed, memory.clutter.value() + kOutstanding);
}

bool is_holding(const Candidate& own, const LongTermState& memory) {
  return memory.hits > 0 && margin_of(own, memory) > 1;
}

bool is_worth_refining(const Candidate& candidate, const LongTermState& memory) {
  constexpr float kHopeless = -6;
  return !candidate.distractor &&
         (odds_of(candidate, memory) > kHopeless || margin_of(candidate, memory) > -1);
}

bool is_reportable(const Candidate& candidate, const LongTermState& memory) {
  return memory.hits > 1 || (memory.hits == 1 && margin_of(candidate, memory) > 2);
}

bool is_confirmed(const Candidate& candidate, const LongTermState& memory) {
  constexpr int kEnoughHits = 6;
  return memory.hits >= kEnoughHits ||
         std::min(margin_of(candidate, memory), odds_of(candidate, memory)) > 3;
}

}  // namespace kcf
