#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>

namespace kcf::apps {

/// A progress bar on standard error, if that is a terminal. It is wiped on destruction.
class Progress {
 public:
  /// `total` is the number of frames, or 0 if that is not known.
  explicit Progress(std::size_t total, bool wanted = true);
  ~Progress();

  /// Counts a frame. Any thread may call it.
  void advance();

 private:
  using Clock = std::chrono::steady_clock;

  const std::size_t total_;
  const bool shown_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point next_drawing_ = start_;
  std::size_t done_ = 0;
};

}  // namespace kcf::apps
