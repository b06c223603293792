#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "files/data_error.hpp"

namespace kcf {

/// Calls `work` with each of `items` on up to `jobs` threads. The first exception ends it.
template <typename Work>
void for_each_in_parallel(const std::vector<std::size_t>& items, int jobs, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr error;
  std::once_flag first_error;
  const auto take_items = [&] {
    try {
      for (std::size_t i = next++; i < items.size(); i = next++) work(items[i]);
    } catch (...) {
      next = items.size();
      std::call_once(first_error, [&] { error = std::current_exception(); });
    }
  };
  std::vector<std::jthread> threads(std::min<std::size_t>(jobs, items.size()));
  for (std::jthread& thread : threads) thread = std::jthread(take_items);
  threads.clear();
  if (error) std::rethrow_exception(error);
}

/// Calls `play` with each of `clips`, those with the most `labels` first. Only those remain for
/// which it returns true. A `DataError` adds to `problems`.
template <typename Clip, typename Play>
void play_each(std::vector<Clip>& clips, int jobs, std::vector<std::string>& problems,
               const Play& play) {
  std::vector<std::size_t> longest_first(clips.size());
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::sort(longest_first.begin(), longest_first.end(),
            [&](auto a, auto b) { return clips[a].labels.size() > clips[b].labels.size(); });
  std::vector<char> finished(clips.size(), 0);
  std::vector<std::string> errors(clips.size());
  for_each_in_parallel(longest_first, jobs, [&](std::size_t i) {
    try {
      finished[i] = play(clips[i]);
    } catch (const DataError& error) {
      errors[i] = text(clips[i].name, ": ", error.what());
    }
  });

  std::vector<Clip> kept;
  for (std::size_t i = 0; i < clips.size(); ++i) {
    if (finished[i] != 0) kept.push_back(std::move(clips[i]));
    if (!errors[i].empty()) problems.push_back(errors[i]);
  }
  clips = std::move(kept);
}

}  // namespace kcf
