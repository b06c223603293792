#include "core/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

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

int allowed_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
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
  return std::min(allowed_cores(), quota.value_or(kMaxThreads));
}

int thread_count(int threads) {
  if (threads > 0) return std::min(threads, allowed_cores());
  static const long granted = [] {
    const char* value = std::getenv("OMP_NUM_THREADS");
    return value != nullptr ? std::strtol(value, nullptr, 10) : 0;
  }();
  return static_cast<int>(std::min<long>(usable_cores(), granted > 0 ? granted : kMaxThreads));
}

}  // namespace kcf
