#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>

namespace kcf {

/// Calls `task(i)` for each i below `count`, on up to `threads` threads; 0 means all cores. An
/// exception reaches the caller, which OpenMP alone would not allow.
template <typename Task>
void run_tasks(int count, int threads, const Task& task) {
  const int wanted = threads > 0 ? std::min(threads, omp_get_num_procs()) : omp_get_max_threads();
  const int team = std::max(1, std::min(wanted, count));
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(team)
  for (int i = 0; i < count; ++i) {
    try {
      task(i);
    } catch (...) {
#pragma omp critical(kcf_run_tasks)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kcf
