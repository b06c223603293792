#pragma once

#include "engine/workspace.hpp"
#include "network/job.hpp"

// Which jobs go through the network, and what it is asked.

namespace kcf {

/// Gives the targets that are new to the schedule their turns by their places in the list, so that
/// each frame has an equal share of the passes.
inline void spread_network_passes(const Recipe& recipe, JobList jobs) {
  if (!recipe.has_network()) return;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    int& countdown = jobs[i]->state.network.countdown;
    if (countdown == 0) countdown = 1 + static_cast<int>(i % recipe.network.interval);
  }
}

/// Whether a job needs the network. A search must have located the filter's peak.
KCF_HOST_DEVICE bool needs_network(const Recipe& recipe, const Work& work) {
  if (work.operation == Operation::start) return true;
  if (work.progress->still) return false;
  const Job& job = *work.job;
  const bool doubtful = job.doubted || job.state.frames_lost > 0 ||
                        job.seen.peak < recipe.network.doubtful_peak * job.state.mean_peak ||
                        job.state.network.overlap < recipe.network.doubtful_overlap;
  const bool changed =
      job.state.network.change + 1 - job.seen.box_likeness > recipe.network.most_change;
  return doubtful || changed || job.state.network.countdown <= 1;
}

/// The network searches where the filter did, so that its opinion does not depend on the peak.
KCF_HOST_DEVICE network::Job network_job(const Recipe& recipe, const Work& work) {
  const Job& job = *work.job;
  const Pose pose =
      searches(work.operation) ? search_pose(recipe, job.state, 0, 0) : job.state.pose;
  return {job.image, pose.centre, pose.size, work.model.network_template};
}

}  // namespace kcf
