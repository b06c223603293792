#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>

#include "core/cores.hpp"

namespace kcf {

/// `run_tasks` on a team of two or more: the caller, and those of the library's helper threads that
/// come in time.
KCF_API void share_tasks(int count, int team, const std::function<void(int, int)>& task);

/// Calls `task(i)` or `task(i, thread)` for each i below `count`, on up to `threads` threads, which
/// are numbered from 0. An exception reaches the caller. Allocates only to start a thread.
template <typename Task>
void run_tasks(int count, int threads, const Task& task) {
  const auto run = [&task](int i, int thread) {
    if constexpr (std::is_invocable_v<Task, int, int>) {
      task(i, thread);
    } else {
      task(i);
    }
  };
  const int team = count > 1 && threads != 1 ? std::min(thread_count(threads), count) : 1;
  if (team > 1) return share_tasks(count, team, std::cref(run));
  for (int i = 0; i < count; ++i) run(i, 0);
}

}  // namespace kcf
