#include "core/clock.hpp"

#include <algorithm>
#include <utility>

#include "core/archive.hpp"

namespace kcf {
namespace {

/// Frames that follow each other sooner than this, and in under half the usual interval, come out
/// of a buffer and were stamped on arrival. A longer run of them is a fast camera.
constexpr double kBurstGap = 0.008;
constexpr int kLongestBurst = 32;

/// One of the first gaps is often long, as a detector starts. So they each count as a frame.
constexpr int kFirstGaps = 4;

/// No motion carries on over a pause of so many frames, so it counts as one.
constexpr double kPause = 20;

}  // namespace

Clock::Tick Clock::advance(std::optional<double> timestamp) {
  Tick tick{time_of(timestamp)};
  time_ = tick.time;
  const std::optional<double> before = std::exchange(last_timestamp_, timestamp);
  // A clock that stands or jumps back says nothing.
  if (timestamp && before && *timestamp > *before) measure(*timestamp - *before, tick);
  return tick;
}

void Clock::restart(double pause) {
  origin_ = last_timestamp_ = std::nullopt;
  pause_ = pause;
}

double Clock::time_of(std::optional<double> timestamp) {
  const double last = time_.value_or(-interval_);
  const double expected = last + std::max(std::exchange(pause_, 0), interval_);
  if (!timestamp) return expected;
  // A timestamp that is only a little out of turn leaves those after it as they are.
  if (!origin_ || *timestamp - *origin_ < last - 2 * interval_) origin_ = *timestamp - expected;
  const double time = *timestamp - *origin_;
  return time > last ? time : last + interval_ / 100;
}

void Clock::measure(double gap, Tick& tick) {
  burst_time_ += gap;
  if (gap < std::min(kBurstGap, interval_ / 2) && burst_frames_ < kLongestBurst) {
    ++burst_frames_;
    return;
  }
  const double span = std::exchange(burst_time_, 0);
  const int early = std::exchange(burst_frames_, 0);
  std::shift_right(gaps_.begin(), gaps_.end(), 1);
  gaps_[0] = std::clamp(span / (early + 1), 1e-9, 1e9);
  gap_count_ = std::min(gap_count_ + 1, kMemory);
  std::array sorted = gaps_;
  const auto median = sorted.begin() + (gap_count_ - 1) / 2;
  std::nth_element(sorted.begin(), median, sorted.begin() + gap_count_);
  const double before = std::exchange(interval_, *median);
  if (gap_count_ <= kFirstGaps) return;
  // A burst's frames have each counted as a step already.
  const double frames = early > 0 ? std::max(span / interval_ - early, 1.0) : gap / interval_;
  tick.frames = frames < kPause ? static_cast<float>(frames) : 1;
  tick.stretch = static_cast<float>(std::clamp(interval_ / before, 1 / kPause, kPause));
}

void Clock::transfer(const Archive& archive) {
  constexpr double kLongest = std::numeric_limits<double>::max();
  archive.field("last", last_timestamp_);
  archive.field("interval", interval_, std::numeric_limits<double>::denorm_min(), kLongest);
  if (archive.version() == 1) {  // which had only the mean
    archive.counter("gaps", gap_count_);
    gap_count_ = std::min(gap_count_, kMemory);
    gaps_.fill(interval_);
    return;
  }
  archive.list("gaps", gap_count_, kMemory, [&](const Archive& gap, std::size_t i) {
    gap.field("seconds", gaps_[i], std::numeric_limits<double>::denorm_min(), kLongest);
    if (archive.loading()) ++gap_count_;
  });
  archive.field("burst_frames", burst_frames_, 0, kLongestBurst);
  archive.field("burst_time", burst_time_, 0, kLongest);
}

}  // namespace kcf
