#pragma once

#include <array>
#include <vector>

#include "track/target.hpp"

namespace kcf {

/// A job that runs a target's trusted model at `pose`, and teaches it nothing.
Job trusted_job(const Target& target, const Pose& pose);

/// Looks for a lost target with its trusted model: by a batch of probes, and then closely at the
/// best of what they found.
class Search {
 public:
  static constexpr std::size_t kMostJobs = 32;

  explicit Search(Engine& engine);

  /// The close looks, valid until the next call. The first is at the box of the target's own
  /// filter. It waits for the engine.
  std::span<const Job> run(const Target& target);

 private:
  void plan_probes(const Target& target);
  void run_jobs(void (Engine::*operation)(JobList), std::span<Job> jobs);

  Engine& engine_;
  std::vector<Job> probes_;
  std::vector<Job> looks_;
};

}  // namespace kcf
