#include "tracking/box.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace kcf {

Pose checked_pose(const cv::Rect2f& box, Vec2 frame) {
  constexpr float kMinSide = 0.01F;
  constexpr float kMaxSide = 16.0F * Frame::kMaxSide;
  const auto check = [&](bool holds, const auto&... fault) {
    require(holds, "the box ", box.x, ",", box.y, ",", box.width, ",", box.height, " (x,y,w,h) ",
            fault...);
  };
  check(std::ranges::all_of(std::array{box.x, box.y, box.width, box.height},
                            [](float value) { return std::isfinite(value); }),
        "is not finite");
  check(box.width > 0 && box.height > 0, "must have a positive width and height");
  check(std::min(box.width, box.height) >= kMinSide && std::max(box.width, box.height) <= kMaxSide,
        "must have sides in ", kMinSide, "..", kMaxSide);
  check(box.x < frame.x && box.y < frame.y && box.x + box.width > 0 && box.y + box.height > 0,
        "is wholly outside the ", frame.x, "x", frame.y, " frame");
  return {{box.x + box.width / 2, box.y + box.height / 2}, {box.width, box.height}, 0};
}

Result result_of(TargetId id, const TargetState& state) {
  return {id, box_of(state.pose), clamped(state.pose.angle * (180 / kPi), -180, 180),
          state.confidence,
          state.frames_lost > 0 || state.rejected ? Status::lost : Status::tracking};
}

}  // namespace kcf
