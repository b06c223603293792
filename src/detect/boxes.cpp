#include "detect/boxes.hpp"

#include <algorithm>
#include <map>

#include "core/overlap.hpp"

namespace kcf::detect {

Detector::Boxes boxes_of(std::span<Candidate> candidates, float max_overlap, const Letterbox& box,
                         cv::Size frame) {
  std::ranges::sort(candidates, {},
                    [](const Candidate& one) { return std::pair(-one.score, one.row); });
  const Vec2 extent = extent_of(frame);
  const auto in_frame = [&](Vec2 point) {
    return cv::Point2f(clamped((point.x - box.left) * extent.x / box.inner_width, 0, extent.x),
                       clamped((point.y - box.top) * extent.y / box.inner_height, 0, extent.y));
  };
  std::map<int, std::vector<cv::Rect2f>> kept;
  Detector::Boxes boxes;
  for (const auto& [picture, row, low, high, score, class_id] : candidates) {
    if (boxes.size() == kMostBoxes) break;
    const cv::Rect2f found(low.x, low.y, high.x - low.x, high.y - low.y);
    if (found.empty() || !std::isfinite(found.area())) continue;
    std::vector<cv::Rect2f>& better = kept[class_id];
    const auto covers = [&](const cv::Rect2f& other) {
      return overlap(other, found) > max_overlap;
    };
    if (max_overlap < 1 && std::ranges::any_of(better, covers)) continue;
    better.push_back(found);
    const cv::Rect2f shown(in_frame(low), in_frame(high));
    if (!shown.empty()) boxes.push_back({shown, score, class_id});
  }
  return boxes;
}

}  // namespace kcf::detect
