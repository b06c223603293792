#pragma once

#include <cstdint>
#include <opencv2/core/types.hpp>

#include "kcf/export.hpp"

namespace kcf {

/// Names a target within its tracker. Ids count up from 0 and are never reused.
using TargetId = std::int64_t;

enum class Status {
  tracking,
  /// The confidence is below `Options::lost_threshold`: by default, the box is more likely off the
  /// target than on it. It is still the tracker's best guess.
  lost
};

/// The enumerator's name.
KCF_API const char* to_string(Status status);

/// Where a target is in one frame.
struct Result {
  TargetId id = 0;

  /// The target's own width and height about its centre, before rotation. The top-left pixel
  /// covers 0..1. Always finite.
  cv::Rect2f box;

  /// Degrees clockwise since the start, as in `cv::RotatedRect`, in [-180, 180].
  float angle = 0;

  /// About the chance that the box is on the target, in 0..1, by this frame and the earlier ones.
  /// Comparable between targets, sequences, presets and back ends.
  float confidence = 1;

  Status status = Status::tracking;
};

}  // namespace kcf
