#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <optional>

namespace kcf {
class Archive;
}

namespace kcf::mot {

/// Turns a source's times into steps of its mean interval between frames, so that evenly spaced
/// times give what no times give.
class FrameClock {
 public:
  struct Step {
    float frames = 1;    ///< Since the last frame, in mean intervals.
    float interval = 1;  ///< The mean interval over the one before.
  };

  Step advance(std::optional<double> time) {
    constexpr int kMemory = 100;
    constexpr double kLongestStep = 1e4;
    const double gap = time && last_ ? *time - *last_ : 0;
    last_ = time;
    // A clock that stands or jumps back says nothing.
    if (gap <= 0) return {};
    if (ends_burst(gap)) {
      first_gaps_ = {};
      gaps_ = 0;
    }
    if (gaps_ < std::ssize(first_gaps_)) return warm_up(gap);
    const double before = interval_;
    gaps_ = std::min(gaps_ + 1, kMemory);
    interval_ = before + (std::min(gap, kLongestGap * before) - before) / gaps_;
    return {static_cast<float>(std::min(gap / interval_, kLongestStep)),
            static_cast<float>(interval_ / before)};
  }

  /// In seconds, or 1 without times.
  double interval() const { return interval_; }

  void transfer(const Archive& archive);

 private:
  static constexpr double kLongestGap = 10;  // In intervals. A pause says little about the rate.

  /// Whether the frames so far came from a camera's buffer, faster than it takes them.
  bool ends_burst(double gap) const {
    constexpr int kMostBuffered = 32;
    constexpr double kShortestInterval = 0.004;  // In seconds.
    return gaps_ < kMostBuffered && interval_ < kShortestInterval && gap > kLongestGap * interval_;
  }

  /// The first gaps each count as a frame, and their mean without the longest is the interval. One
  /// of them is often long, as a detector starts.
  Step warm_up(double gap) {
    first_gaps_[gaps_++] = gap;
    std::ranges::sort(first_gaps_, std::greater());
    const int longest = gaps_ > 1 ? 1 : 0;
    interval_ = std::reduce(first_gaps_.begin() + longest, first_gaps_.end()) / (gaps_ - longest);
    return {};
  }

  std::array<double, 4> first_gaps_{};
  std::optional<double> last_;
  double interval_ = 1;
  int gaps_ = 0;
};

}  // namespace kcf::mot
