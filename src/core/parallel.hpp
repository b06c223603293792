#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>
#include <type_traits>

#include "core/cores.hpp"

namespace kcf {

/// The threads that a `threads` option stands for: 0 means all usable cores, and more are of no
/// use.
inline int thread_count(int threads) {
  return threads > 0 ? std::min(threads, omp_get_num_procs())
                     : std::min(omp_get_max_threads(), usable_cores());
}

/// Calls `task(i)` or `task(i, thread)` for each i below `count`, on up to `threads` threads, which
/// are numbered from 0. An exception reaches the caller, which OpenMP alone would not allow.
template <typename Task>
void run_tasks(int count, int threads, const Task& task) {
  const auto run = [&](int i, int thread) {
    if constexpr (std::is_invocable_v<Task, int, int>) {
      task(i, thread);
    } else {
      task(i);
    }
  };
  const int team = count > 1 && threads != 1 ? std::min(thread_count(threads), count) : 1;
  if (team == 1) {
    // Even a team of one would make OpenMP allocate.
    for (int i = 0; i < count; ++i) run(i, 0);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(team)
  for (int i = 0; i < count; ++i) {
    try {
      run(i, omp_get_thread_num());
    } catch (...) {
#pragma omp critical(kcf_run_tasks)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kcf
