#pragma once

#include <vector>

#include "track/long_term/redetection.hpp"
#include "track/target.hpp"

namespace kcf {

/// The parts of long-term tracking, which a benchmark measures one by one.
struct LongTermParts {
  bool appearance = true;  ///< Compare boxes with its templates and its distractors.
  bool scans = true;       ///< Look for it away from its own window.
};

/// Long-term tracking, as a client of an engine. After `track` it takes templates of the targets
/// that were seen well, verifies the others, and re-detects them, all within a budget. A filter
/// runs and learns as in plain tracking until a re-detection has clearly beaten its box. The calls
/// read the engine's current frames, and wait.
class LongTerm {
 public:
  LongTerm(Engine& engine, const LongTermParts& parts);

  /// Gives targets that were just started their long-term state.
  void start(TargetList targets);

  /// Follows a `track` of these targets and its wait, and may change their states.
  void review(TargetList targets);

  /// Saves or loads all but the targets' own states.
  void transfer(const Archive& archive);

 private:
  /// The work that is left for one call, whatever the number of targets.
  struct Budget {
    int searches = 4;  ///< Each compares, scans and verifies around one target.
    int trainings = 1;
    int sweep_cells = 15000;  ///< A tile may begin while any are left.
    int templates = 32;
    int contexts = 1;
  };

  void reconsider(Target& target, TargetList all);
  std::optional<Candidate> search(const Query& target);
  std::span<const Pose> neighbours_of(const Target& target, TargetList all);
  AppearanceDistance appearance_of(const Query& target);
  void plan_scans(const Query& target);
  void reject(TargetState& state) const;
  void end_frame(TargetList targets);
  void take_templates(TargetList targets);

  Engine& engine_;
  LongTermParts parts_;
  Sampler sampler_;
  OnlineDetector detector_;
  Redetector redetector_;
  Frames now_ = 0;  ///< Counts the reviews.
  Budget budget_;
  std::vector<Target*> due_;
  std::vector<Pose> neighbours_;
  std::vector<Region> regions_;
  std::vector<SampleJob> samples_;

  /// The galleries whose pixels arrive with the engine's next wait, which their targets may not
  /// live to see.
  std::vector<Gallery> filling_;
};

}  // namespace kcf
