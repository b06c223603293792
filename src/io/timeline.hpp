#pragma once

#include <algorithm>
#include <optional>

namespace kcf::io {

/// Turns a stream's timestamps into times that start at 0 and always rise, though timestamps may be
/// missing, jump back, or start again with each connection. All are in seconds.
class Timeline {
 public:
  /// `interval` is the usual time between frames.
  explicit Timeline(double interval) : interval_(interval), last_(-interval) {}

  double advance(std::optional<double> timestamp) {
    const double expected = last_ + std::max(pause_, interval_);
    pause_ = 0;
    if (!timestamp) return last_ = expected;
    // A timestamp that is only a little out of turn leaves those after it as they are.
    if (!has_origin_ || *timestamp - origin_ < last_ - 2 * interval_)
      origin_ = *timestamp - expected;
    has_origin_ = true;
    const double time = *timestamp - origin_;
    return last_ = time > last_ ? time : last_ + interval_ / 100;
  }

  /// The next frame comes `pause` after the last, and is on a new clock.
  void restart(double pause) {
    has_origin_ = false;
    pause_ = pause;
  }

 private:
  double interval_;
  double last_;
  double pause_ = 0;
  double origin_ = 0;  // the timestamp that stands for 0
  bool has_origin_ = false;
};

}  // namespace kcf::io
