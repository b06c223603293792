#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>

namespace kcf {

/// How often a detector runs, as far as the frames on which it found something show.
class RunSpacing {
 public:
  /// Frames must rise.
  void note(std::int64_t frame) {
    if (last_ >= 0) {
      ++gaps_[frame - last_];
      std::shift_left(recent_.begin(), recent_.end(), 1);
      recent_.back() = frame - last_;
    }
    last_ = frame;
  }

  /// The frames from one run to the next; 0 if nothing shows that yet. Runs are evenly spaced if
  /// the shortest gap is the commonest, and the others are its multiples. Otherwise only a silence
  /// as long as any of the last few counts.
  std::int64_t frames() const { return frames(*this); }

  /// The same if this has looked ahead, and `so_far` has not. The last few of both count.
  std::int64_t frames(const RunSpacing& so_far) const {
    if (!gaps_.empty() && is_even()) return gaps_.begin()->first;
    return std::max(std::ranges::max(recent_), std::ranges::max(so_far.recent_));
  }

  /// The same for a detector that is taken to run on every frame unless even gaps recur.
  std::int64_t frames_or_one() const {
    return !gaps_.empty() && is_even() && gaps_.begin()->second > 1 ? gaps_.begin()->first : 1;
  }

  bool are_multiples_of(std::int64_t frames) const {
    return std::ranges::all_of(gaps_, [&](const auto& gap) { return gap.first % frames == 0; });
  }

 private:
  bool is_even() const {
    const auto shortest = gaps_.begin();
    const auto is_rarer = [&](const auto& gap) { return gap.second < shortest->second; };
    return are_multiples_of(shortest->first) &&
           std::all_of(std::next(shortest), gaps_.end(), is_rarer);
  }

  std::int64_t last_ = -1;
  std::map<std::int64_t, std::int64_t> gaps_;  ///< How often each has come.
  std::array<std::int64_t, 8> recent_{};
};

}  // namespace kcf
