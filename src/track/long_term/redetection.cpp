#include "track/long_term/redetection.hpp"

#include <algorithm>
#include <tuple>

#include "track/box.hpp"
#include "track/long_term/distractors.hpp"

namespace kcf {
namespace {

constexpr std::size_t kMostCompared = 24;
constexpr std::size_t kMostVerified = Redetector::kMostJobs - 2;

/// A cascade may miss the size by more than the scale filter can make up.
constexpr float kResize = 1.2F;

/// The network proposes boxes within about two sides of where it looks. It goes round the place
/// where the target was last seen well, a step in each search.
Pose place_for_network(const Query& target) {
  constexpr std::array<Vec2, 9> kRound{
      {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}};
  constexpr float kSides = 2.5F;
  Pose place = target.memory.last_good;
  const float step = kSides * std::sqrt(place.size.x) * std::sqrt(place.size.y);
  place.centre = place.centre + kRound[(target.memory.missing - 1) % kRound.size()] * step;
  return place;
}

/// Orders candidates. Any box beats a distractor, and one that the filter holds beats the others.
auto merit_for(const LongTermState& memory) {
  return [&memory](const Candidate& candidate) {
    return std::tuple(!candidate.distractor, is_eligible(candidate), odds_of(candidate, memory));
  };
}

}  // namespace

std::optional<Candidate> Redetector::find(const Query& target, std::span<const Region> regions,
                                          const std::optional<Pose>& guess) {
  propose(target.job.frame, regions, target.memory.detector);
  poses_.clear();
  for (const Proposal& proposal : proposals_) {
    const auto repeats = [&](const Pose& pose) { return overlap_of(pose, proposal.pose) > 0.45F; };
    if (poses_.size() < kMostVerified && std::ranges::none_of(poses_, repeats)) {
      poses_.push_back(proposal.pose);
    }
  }
  if (guess) poses_.push_back(*guess);
  if (engine_.recipe().has_network() && target.memory.missing > 0) {
    poses_.push_back(place_for_network(target));
  }
  if (poses_.empty()) return {};
  const Candidate best = verify(target);
  if (!is_worth_refining(best, target.memory)) return best;
  // A filter sees most sharply in the middle of its window, and at the right size.
  const Pose at = best.seen.pose;
  poses_ = {at};
  if (target.memory.missing > 0) {
    for (const float scale : {kResize, 1 / kResize})
      poses_.push_back({at.centre, at.size * scale, at.angle});
  }
  return std::ranges::max(best, verify(target), {}, merit_for(target.memory));
}

void Redetector::propose(int frame, std::span<const Region> regions, const DetectorModel& model) {
  proposals_.clear();
  detector_.propose(frame, regions, model, proposals_);
  std::ranges::stable_sort(proposals_, std::greater(), &Proposal::score);
  proposals_.resize(std::min(proposals_.size(), kMostCompared));
  poses_.clear();
  for (const Proposal& proposal : proposals_) poses_.push_back(proposal.pose);
  const auto distances = detector_.compare(frame, poses_, model);
  for (std::size_t i = 0; i < distances.size(); ++i) proposals_[i].appearance = distances[i];
  std::ranges::stable_sort(proposals_, std::greater(), rank_of);
}

Candidate Redetector::verify(const Query& target) {
  const LongTermState& memory = target.memory;
  const std::size_t count = poses_.size();
  std::array<Job*, kMostJobs> list{};
  for (std::size_t i = 0; i < count; ++i) {
    jobs_[i] = {.state = placed(memory.before, poses_[i]),
                .model = target.job.model,
                .frame = target.job.frame,
                .rate = 0,
                .doubted = true};
    list[i] = &jobs_[i];
  }
  engine_.track(std::span(list).first(count));
  engine_.wait();
  for (std::size_t i = 0; i < count; ++i) poses_[i] = jobs_[i].seen.pose;
  const auto distances = detector_.compare(target.job.frame, poses_, memory.detector);
  candidates_.clear();
  for (std::size_t i = 0; i < count; ++i) {
    Candidate candidate{jobs_[i].state, jobs_[i].seen, distances[i]};
    candidate.distractor = is_distractor(candidate, target, sampler_);
    candidates_.push_back(candidate);
  }
  return std::ranges::max(candidates_, {}, merit_for(memory));
}

}  // namespace kcf
