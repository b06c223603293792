#pragma once

#include <array>
#include <optional>

namespace kcf {

class Archive;

/// The time of one video. It takes timestamps as they come: missing, out of turn, starting again,
/// after a pause, or in bursts. All are in seconds.
class Clock {
 public:
  struct Tick {
    double time = 0;    ///< Since the first frame. It always rises.
    float frames = 1;   ///< How far things have moved since the last frame, in usual intervals.
    float stretch = 1;  ///< The usual interval over the one before.
  };

  /// `interval` holds until the timestamps show another.
  explicit Clock(double interval = 1) : interval_(interval) {}

  /// Evenly spaced timestamps give the steps that none give.
  Tick advance(std::optional<double> timestamp);

  /// The next frame comes `pause` after the last, and its timestamp is on another clock.
  void restart(double pause);

  /// The median time between the last few frames.
  double interval() const { return interval_; }

  /// The same, once timestamps have shown it.
  std::optional<double> measured_interval() const {
    return gap_count_ > 0 ? std::optional(interval_) : std::nullopt;
  }

  void transfer(const Archive& archive);

 private:
  static constexpr int kMemory = 15;

  double time_of(std::optional<double> timestamp);
  void measure(double gap, Tick& tick);

  double interval_;
  std::optional<double> time_;
  std::optional<double> origin_;  ///< The timestamp that stands for 0.
  std::optional<double> last_timestamp_;
  double pause_ = 0;
  std::array<double, kMemory> gaps_{};  ///< The newest first.
  int gap_count_ = 0;

  // The burst that is under way: its frames after the first, and the time that they took.
  int burst_frames_ = 0;
  double burst_time_ = 0;
};

}  // namespace kcf
