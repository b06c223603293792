#pragma once

#include <filesystem>
#include <optional>

#include "kcf/export.hpp"

namespace kcf {

/// The cores that this process may keep busy: those that it may run on, or fewer under a
/// container's CPU quota.
KCF_API int usable_cores();

/// The threads that a `threads` option stands for. 0 means all usable cores, or fewer if
/// OMP_NUM_THREADS says so, as schedulers set it. More than the cores are of no use.
KCF_API int thread_count(int threads);

/// The tightest CPU quota of this process's control groups, in cores and rounded up. `root` is the
/// folder that holds `proc` and `sys`.
std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace kcf
