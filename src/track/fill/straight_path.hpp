#pragma once

#include "track/fill/labelling.hpp"

namespace kcf::filling {

/// The straight path through a gap between two keyframes, and what the keyframes alone say of it.
struct StraightPath {
  std::vector<cv::Rect2d> boxes;  ///< One for each frame of the gap.

  /// For each, the largest share of it that another object's straight path covers. A much
  /// larger object counts for less.
  std::vector<double> covered;

  double bend = 0;  ///< The `mean_bend` of all objects.
};

/// How far the keyframes of moving objects lie from the lines between their own neighbours, as the
/// mean logarithm of box sides.
double mean_bend(const Objects& objects);

/// `keyframe` is one of `object`'s, which is one of `objects`. It has no boxes without a next one.
StraightPath straight_path(const Objects& objects, const Object& object, const Keyframe& keyframe,
                           double bend);

}  // namespace kcf::filling
