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

/// Whether anything speaks against the peak that the filter has located.
KCF_HOST_DEVICE bool is_in_doubt(const NetworkSettings& settings, const Job& job) {
  return job.doubted || job.state.frames_lost > 0 ||
         job.seen.peak < settings.doubtful_peak * job.state.mean_peak ||
         job.state.network.overlap < settings.doubtful_overlap;
}

/// Whether a job needs the network. A search must have located the filter's peak.
KCF_HOST_DEVICE bool needs_network(const Recipe& recipe, const Work& work) {
  if (work.operation == Operation::start) return true;
  if (work.progress->still) return false;
  const Job& job = *work.job;
  const NetworkSettings& settings = recipe.network;
  const bool changed = job.state.network.change + 1 - job.seen.box_likeness > settings.most_change;
  return is_in_doubt(settings, job) || changed || job.state.network.countdown <= 1;
}

/// The network only refines a sure peak, in a small crop. Otherwise it searches where the filter
/// did, so that its opinion does not depend on the peak.
KCF_HOST_DEVICE network::Job network_job(const Recipe& recipe, const Work& work) {
  const Job& job = *work.job;
  float* features = work.model.network_template;
  if (!searches(work.operation))
    return {job.image, job.state.pose.centre, job.state.pose.size, features};
  const Pose pose = search_pose(recipe, job.state, 0, 0);
  if (job.state.mean_peak <= 0 || is_in_doubt(recipe.network, job))
    return {job.image, pose.centre, pose.size, features};
  return {job.image, job.seen.pose.centre + job.state.network.offset * pose.size, pose.size,
          features, network::kNearGrid};
}

}  // namespace kcf
