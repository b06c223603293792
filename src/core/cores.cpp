#include "core/cores.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

#include "core/limits.hpp"

// OpenCV's getNumberOfCPUs would do, but its release 4.6 knows only version 1 of control groups.

namespace kcf {
namespace {

namespace fs = std::filesystem;

/// In cores. A group without a quota has "max" or -1 for it.
double quota_of(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

// A child of fork has none of OpenMP's threads, and GCC's runtime would wait for them for ever. So
// they end before a fork, and parent and child each start new ones when they next need them.
[[gnu::constructor]] void release_threads_before_fork() {
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}

}  // namespace

std::optional<int> cpu_quota(const fs::path& root) {
  double cores = INFINITY;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    // Version 2 has one tree, and version 1 a tree for each set of controllers.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    cores = std::min(cores, quota_of(group));
    for (const fs::path& name : fs::path(path).relative_path()) {
      cores = std::min(cores, quota_of(group /= name));
    }
  }
  if (cores > kMaxThreads) return std::nullopt;
  return static_cast<int>(std::ceil(cores));
}

int usable_cores() {
  static const std::optional<int> quota = cpu_quota();
  return std::min(omp_get_num_procs(), quota.value_or(omp_get_num_procs()));
}

}  // namespace kcf
