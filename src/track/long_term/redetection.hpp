#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "track/long_term/verification.hpp"

namespace kcf {

/// Narrows the boxes that a cascade proposes down to one: descriptors rank them, and the target's
/// filter verifies the few best.
class Redetector {
 public:
  /// The most jobs that it gives the engine at once.
  static constexpr int kMostJobs = 5;

  Redetector(Engine& engine, Sampler& sampler, OnlineDetector& detector)
      : engine_(engine), sampler_(sampler), detector_(detector) {}

  /// The likeliest box for a lost target in `regions`, or at `guess`.
  std::optional<Candidate> find(const Query& target, std::span<const Region> regions,
                                const std::optional<Pose>& guess);

  /// The proposals that the last `find` ranked, the most promising first.
  std::span<const Proposal> proposals() const { return proposals_; }

 private:
  /// Leaves the boxes that the cascade likes best in `proposals_`, the most promising first.
  void propose(int frame, std::span<const Region> regions, const DetectorModel& model);

  /// Runs the filter at each of `poses_` without learning, and returns the likeliest result.
  Candidate verify(const Query& target);

  Engine& engine_;
  Sampler& sampler_;
  OnlineDetector& detector_;
  std::vector<Proposal> proposals_;
  std::vector<Pose> poses_;
  std::array<Job, kMostJobs> jobs_;
  std::vector<Candidate> candidates_;
};

}  // namespace kcf
