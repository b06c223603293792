#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <mutex>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "files/data_error.hpp"

namespace kcf {

/// Calls `work` with each index below `count` on up to `jobs` threads, those of the greatest
/// `length(index)` first. The first exception ends it.
template <typename Length, typename Work>
void for_each_in_parallel(std::size_t count, int jobs, const Length& length, const Work& work) {
  std::vector<std::size_t> items(count);
  std::iota(items.begin(), items.end(), 0);
  std::ranges::sort(items, std::greater(), length);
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

/// What became of a clip. One that was interrupted has no error.
struct Outcome {
  bool finished = false;
  std::string error;
};

/// Only the clips that were finished remain. The errors are added to `problems`.
template <typename Clip>
void keep_finished(std::vector<Clip>& clips, const std::vector<Outcome>& outcomes,
                   std::vector<std::string>& problems) {
  std::vector<Clip> kept;
  for (std::size_t i = 0; i < clips.size(); ++i) {
    if (!outcomes[i].error.empty())
      problems.push_back(text(clips[i].name, ": ", outcomes[i].error));
    if (outcomes[i].finished) kept.push_back(std::move(clips[i]));
  }
  clips = std::move(kept);
}

/// Calls `play` with each of `clips`, those with the most `labels` first. Only those remain for
/// which it returns true. A `DataError` adds to `problems`.
template <typename Clip, typename Play>
void play_each(std::vector<Clip>& clips, int jobs, std::vector<std::string>& problems,
               const Play& play) {
  std::vector<Outcome> outcomes(clips.size());
  const auto length = [&](std::size_t i) { return clips[i].labels.size(); };
  for_each_in_parallel(clips.size(), jobs, length, [&](std::size_t i) {
    try {
      outcomes[i].finished = play(clips[i]);
    } catch (const DataError& error) {
      outcomes[i].error = error.what();
    }
  });
  keep_finished(clips, outcomes, problems);
}

}  // namespace kcf
