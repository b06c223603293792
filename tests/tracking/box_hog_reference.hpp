#pragma once

#include "tracking/rig.hpp"

// The description of a whole box, written straight from its definition in double precision.

namespace kcf::test {

/// The bilinear grey at a point that is so many pixels from the patch's middle.
inline double reference_grey(const cv::Mat_<cv::Vec3b>& patch, double x, double y) {
  x = std::clamp(x + (patch.cols - 1) / 2.0, 0.0, patch.cols - 1.01);
  y = std::clamp(y + (patch.rows - 1) / 2.0, 0.0, patch.rows - 1.01);
  const int left = cvFloor(x);
  const int top = cvFloor(y);
  double sum = 0;
  for (int j = top; j <= top + 1; ++j) {
    for (int i = left; i <= left + 1; ++i)
      sum += grey(patch(j, i)) * (1 - std::abs(x - i)) * (1 - std::abs(y - j));
  }
  return sum;
}

/// The grey at 25 x 25 points over 1.2 times a box in one of a `Rig`'s patches. `box` and `offset`
/// are in cells. The box turns clockwise in the frame, which the patch squeezes.
inline Plane reference_lattice(const cv::Mat_<cv::Vec3b>& patch, cv::Size2d box, cv::Point2d offset,
                               double radians) {
  const double squeeze = Rig::kPixelSize.x / Rig::kPixelSize.y;
  const double c = std::cos(radians);
  const double s = std::sin(radians);
  Plane lattice(25, 25);
  for (int j = 0; j < 25; ++j) {
    for (int i = 0; i < 25; ++i) {
      const double x = 1.2 * box.width * (i - 12) / 24 * squeeze;
      const double y = 1.2 * box.height * (j - 12) / 24;
      lattice(j, i) = reference_grey(patch, 4 * (offset.x + (c * x - s * y) / squeeze),
                                     4 * (offset.y + s * x + c * y));
    }
  }
  return lattice;
}

/// A row for each of the lattice's 6 x 6 cells but the corners, with a column for each direction.
inline Plane reference_box_hog(const cv::Mat_<cv::Vec3b>& patch, cv::Size2d box,
                               cv::Point2d offset = {}, double radians = 0) {
  const Plane at = reference_lattice(patch, box, offset, radians);
  Plane cells(36, 8, 0.0);
  for (int y = 0; y < 24; ++y) {
    for (int x = 0; x < 24; ++x) {
      const double dx = at(y, x + 1) + at(y + 1, x + 1) - at(y, x) - at(y + 1, x);
      const double dy = at(y + 1, x) + at(y + 1, x + 1) - at(y, x) - at(y, x + 1);
      cells.row(y / 4 * 6 + x / 4) += Plane(direction_shares(dx, dy, 8), true).reshape(1, 1);
    }
  }
  Plane hog;
  for (int i = 0; i < 36; ++i) {
    if (i == 0 || i == 5 || i == 30 || i == 35) continue;
    const Plane cell = cells.row(i);
    hog.push_back(Plane(cell / std::sqrt(cell.dot(cell) + 1600)));
  }
  return hog;
}

}  // namespace kcf::test
