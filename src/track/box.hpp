#pragma once

#include "core/normalised.hpp"
#include "core/overlap.hpp"
#include "engine/state.hpp"
#include "kcf/result.hpp"

// Between the boxes of the public interface and the engines' poses.

namespace kcf {

constexpr float kMinBoxSide = 0.01F;
constexpr float kMaxBoxSide = 16.0F * Frame::kMaxSide;

/// Why a box cannot be tracked.
enum class BoxFault { none, not_finite, no_area, extreme_size, outside };

BoxFault fault_of(const cv::Rect2f& box, Vec2 frame);

/// @throws InvalidArgument if `box` is in shares of its frame, whose size may be unknown and 0.
void refuse_normalised(const cv::Rect2f& box, Vec2 frame);

inline Pose pose_of(const cv::Rect2f& box) {
  return {{box.x + box.width / 2, box.y + box.height / 2}, {box.width, box.height}, 0};
}

/// @throws InvalidArgument unless `box` can be tracked in a frame of size `frame`.
Pose checked_pose(const cv::Rect2f& box, Vec2 frame);

/// The box before it is turned.
inline cv::Rect2f box_of(const Pose& pose) {
  const Vec2 corner = pose.centre - pose.size * 0.5F;
  return {corner.x, corner.y, pose.size.x, pose.size.y};
}

inline Pose scaled(const Pose& box, Vec2 factor) {
  return {box.centre * factor, box.size * factor, box.angle};
}

inline float overlap_of(const Pose& a, const Pose& b) { return overlap(box_of(a), box_of(b)); }

inline float degrees_of(float radians) { return clamped(radians * (180 / kPi), -180, 180); }

Result result_of(TargetId id, const TargetState& state);

}  // namespace kcf
