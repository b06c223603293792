#pragma once

#include "kcf/result.hpp"
#include "tracking/target.hpp"

// Between the boxes of the public interface and the engines' poses.

namespace kcf {

/// @throws InvalidArgument unless `box` can be tracked in a frame of size `frame`.
Pose checked_pose(const cv::Rect2f& box, Vec2 frame);

Result result_of(TargetId id, const TargetState& state);

}  // namespace kcf
