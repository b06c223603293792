#include "track/fill/straight_path.hpp"

#include <algorithm>
#include <cmath>

#include "core/overlap.hpp"

namespace kcf::filling {
namespace {

/// In box sides: the labels' own noise, and the bend that is assumed where no keyframe tells.
constexpr double kLeastBend = 0.05;
constexpr double kUnknownBend = 1;

/// An object that moves less than this many box sides stands still.
constexpr double kLeastMove = 0.25;

/// Labels do not say what is in front. An object with over this many times the area is more likely
/// the background, such as a table, and covers less in proportion.
constexpr double kLargestCover = 3;

/// How far apart the centres are, in sides of `box`.
double distance(const cv::Rect2d& box, const cv::Rect2d& other) {
  const cv::Point2d off = centre_of(other) - centre_of(box);
  return std::hypot(off.x / box.width, off.y / box.height);
}

double covered_share(const cv::Rect2d& box, const cv::Rect2d& other) {
  return (box & other).area() / std::max(box.area(), other.area() / kLargestCover);
}

/// The box in `frame`, on the line from `first` to `last`, which is in frame `end`.
cv::Rect2d between(const Keyframe& first, const cv::Rect2d& last, std::size_t end,
                   std::size_t frame) {
  const double share =
      static_cast<double>(frame - first.frame) / static_cast<double>(end - first.frame);
  return {first.box.tl() * (1 - share) + last.tl() * share,
          first.box.br() * (1 - share) + last.br() * share};
}

}  // namespace

double mean_bend(const Objects& objects) {
  double sum = 0;
  int count = 0;
  for (const Object& object : objects) {
    for (std::size_t i = 1; i < object.keyframes.size(); ++i) {
      const Keyframe& first = object.keyframes[i - 1];
      const Keyframe& middle = object.keyframes[i];
      // Keyframes in a row lie on a line whatever the path.
      if (!first.next || !middle.next || first.gap() == 0 || middle.gap() == 0) continue;
      // So do those of an object that stands still, which says nothing of how the others move.
      if (std::max(distance(middle.box, first.box), distance(middle.box, *middle.next)) <
          kLeastMove)
        continue;
      const cv::Rect2d on_line = between(first, *middle.next, middle.end, middle.frame);
      sum += std::log(distance(middle.box, on_line) + kLeastBend);
      ++count;
    }
  }
  return count > 0 ? sum / count : std::log(kUnknownBend);
}

StraightPath straight_path(const Objects& objects, const Object& object, const Keyframe& keyframe,
                           double bend) {
  if (!keyframe.next) return {};
  StraightPath path{{}, std::vector<double>(keyframe.gap()), bend};
  for (std::size_t frame = keyframe.frame + 1; frame < keyframe.end; ++frame) {
    path.boxes.push_back(between(keyframe, *keyframe.next, keyframe.end, frame));
  }
  for (const Object& other : objects) {
    if (&other == &object) continue;
    auto from = std::ranges::upper_bound(other.keyframes, keyframe.frame, {}, &Keyframe::end);
    for (; from != other.keyframes.end() && from->frame < keyframe.end; ++from) {
      if (!from->next) continue;
      const std::size_t end = std::min(from->end, keyframe.end);
      for (std::size_t frame = std::max(from->frame, keyframe.frame + 1); frame < end; ++frame) {
        const std::size_t i = frame - keyframe.frame - 1;
        const cv::Rect2d box = between(*from, *from->next, from->end, frame);
        path.covered[i] = std::max(path.covered[i], covered_share(path.boxes[i], box));
      }
    }
  }
  return path;
}

}  // namespace kcf::filling
