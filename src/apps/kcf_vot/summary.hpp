#pragma once

#include <cstddef>
#include <string>

#include "core/numbers.hpp"
#include "datasets/score.hpp"
#include "pipeline/session.hpp"

namespace kcf::apps {

/// kcf_vot's last line, which scripts parse.
class Summary {
 public:
  /// Counts a frame with a visible target towards the accuracy. `result` is null if there is none.
  void compare(const Label& label, const Result* result) {
    if (!label) return;
    if (result != nullptr) overlap_ += io::overlap(label, cv::Rect2d(result->box));
    ++compared_;
  }

  std::string line(const Timing& timing) const {
    std::string words = "Average processing speed: " + fixed(timing.milliseconds(), 2) + "ms (" +
                        fixed(timing.fps(), 0) + " fps)";
    if (compared_ > 0) words += "; Average accuracy: " + fixed(overlap_ / compared_, 2);
    return words + "\n";
  }

 private:
  double overlap_ = 0;
  std::size_t compared_ = 0;
};

}  // namespace kcf::apps
