#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/core/types.hpp>

namespace kcf {

/// Whether a box seems to be in shares of its frame, and not in pixels.
inline bool looks_normalised(const cv::Rect2d& box) {
  constexpr double kMost = 1.1;  // a box may reach past the frame
  return std::abs(box.x) <= kMost && std::abs(box.y) <= kMost && box.width > 0 && box.height > 0 &&
         std::min(box.width, box.height) < 1 && std::max(box.width, box.height) <= kMost;
}

constexpr const char* kLooksNormalised =
    "looks normalised to 0..1; multiply it by the frame's size, as boxes are in pixels";

}  // namespace kcf
