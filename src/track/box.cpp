#include "track/box.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace kcf {

BoxFault fault_of(const cv::Rect2f& box, Vec2 frame) {
  if (!std::ranges::all_of(std::array{box.x, box.y, box.width, box.height},
                           [](float value) { return std::isfinite(value); })) {
    return BoxFault::not_finite;
  }
  const auto [shorter, longer] = std::minmax(box.width, box.height);
  if (shorter <= 0) return BoxFault::no_area;
  if (shorter < kMinBoxSide || longer > kMaxBoxSide) return BoxFault::extreme_size;
  const bool inside =
      box.x < frame.x && box.y < frame.y && box.x + box.width > 0 && box.y + box.height > 0;
  return inside ? BoxFault::none : BoxFault::outside;
}

void refuse_normalised(const cv::Rect2f& box, Vec2 frame) {
  constexpr float kTiny = 4;  // In such a frame, a box in pixels looks the same.
  if (!looks_normalised(box) || (frame.x > 0 && std::max(frame.x, frame.y) <= kTiny)) return;
  throw InvalidArgument(text("the box ", box.x, ",", box.y, ",", box.width, ",", box.height,
                             " (x,y,w,h) ", kLooksNormalised));
}

Pose checked_pose(const cv::Rect2f& box, Vec2 frame) {
  refuse_normalised(box, frame);
  const BoxFault found = fault_of(box, frame);
  const auto refuse = [&](BoxFault fault, const auto&... words) {
    require(found != fault, "the box ", box.x, ",", box.y, ",", box.width, ",", box.height,
            " (x,y,w,h) ", words...);
  };
  refuse(BoxFault::not_finite, "is not finite");
  refuse(BoxFault::no_area, "must have a positive width and height");
  refuse(BoxFault::extreme_size, "must have sides in ", kMinBoxSide, "..", kMaxBoxSide);
  refuse(BoxFault::outside, "is wholly outside the ", frame.x, "x", frame.y, " frame");
  return pose_of(box);
}

const char* to_string(Status status) { return name_of(status, std::array{"tracking", "lost"}); }

Result result_of(TargetId id, const TargetState& state) {
  return {id, box_of(state.pose), degrees_of(state.pose.angle), state.confidence,
          is_lost(state) ? Status::lost : Status::tracking};
}

}  // namespace kcf
