#pragma once

#include <vector>

#include "track/long_term/scan.hpp"
#include "track/target.hpp"

namespace kcf {

/// What a target's trusted model saw when it tracked at some box, without learning.
struct Look {
  const Pose& pose() const { return job.state.pose; }

  Job job;
  Sketch sketch{};  ///< Of the box that it found.
};

/// One target's part in a search. For a lost target it seeks the target itself, and for a tracked
/// one it is a survey, which seeks what else looks most like it.
struct Errand {
  bool is_survey() const { return !target->job.belief.is_lost(); }

  Target* target = nullptr;
  Spots spots;
  std::vector<Job> probes;
  std::vector<Look> looks;  ///< The outcome. A survey may have none.
};

/// Looks for boxes that resemble targets: by a scan for their sketches, by probes of their trusted
/// models at the best spots, and then closely at the best of what those found. Each of these steps
/// is one call of the engine for all targets.
class Search {
 public:
  /// The lost targets and the tracked ones of a run, at most.
  static constexpr std::size_t kMostLost = 4;
  static constexpr std::size_t kMostSurveys = 2;

  Search(Engine& engine, int threads);

  /// An errand for each target, valid until the next call.
  std::span<const Errand> run(TargetList targets);

  Scanner& scanner() { return scanner_; }

 private:
  void plan_scan(Errand& errand, int most_cells);
  void probe(std::span<Errand> errands);
  void look_closely(std::span<Errand> errands);

  Engine& engine_;
  Scanner scanner_;
  std::array<Errand, kMostLost + kMostSurveys> errands_;
  std::vector<ScanJob> scans_;
  std::vector<Job*> listed_;
};

}  // namespace kcf
