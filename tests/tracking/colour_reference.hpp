#pragma once

#include "tracking/reference.hpp"

// The colour model, written straight from its definition in double precision.

namespace kcf::test {

/// The bins of the four pixels that stand for a cell: one from each row, each in another column.
inline std::array<int, 4> cell_colours(const cv::Mat_<cv::Vec3b>& patch, int x, int y) {
  constexpr std::array kColumns{1, 3, 0, 2};
  std::array<int, 4> bins{};
  for (int row = 0; row < 4; ++row) {
    const cv::Vec3b& bgr = patch(4 * y + row, 4 * x + kColumns[row]);
    bins[row] = bgr[0] / 32 + bgr[1] / 16 * 8 + bgr[2] / 16 * 128;
  }
  return bins;
}

/// The histograms of a box and of the band around it. Each sums to 1.
struct ReferenceColours {
  /// `box` and its `offset` from the patch's middle are in cells.
  ReferenceColours(const cv::Mat_<cv::Vec3b>& patch, cv::Size2d box, cv::Point2d offset = {}) {
    const cv::Size grid = patch.size() / 4;
    const double band = 0.4 * std::sqrt(box.area());
    for (int y = 0; y < grid.height; ++y) {
      for (int x = 0; x < grid.width; ++x) {
        const auto within = [&](cv::Size2d size) {
          return std::abs(x + 0.5 - grid.width / 2.0 - offset.x) < size.width / 2 &&
                 std::abs(y + 0.5 - grid.height / 2.0 - offset.y) < size.height / 2;
        };
        for (const int bin : cell_colours(patch, x, y)) {
          if (within(box * 0.85)) ++target(bin);
          if (within(box + cv::Size2d(2 * band, 2 * band)) && !within(box)) ++background(bin);
        }
      }
    }
    target /= cv::sum(target)[0];
    background /= cv::sum(background)[0];
  }

  void learn(const ReferenceColours& now, double rate) {
    target = blended(target, now.target, rate);
    background = blended(background, now.background, rate);
  }

  /// For each bin, how likely its colours are to be the target's.
  Plane likelihood() const { return Plane(target / (target + background + 1e-4)); }

  /// The mean of that for each cell of a patch.
  Plane likelihood(const cv::Mat_<cv::Vec3b>& patch) const {
    const Plane of_bin = likelihood();
    Plane cells(patch.size() / 4, 0.0);
    for (int y = 0; y < cells.rows; ++y) {
      for (int x = 0; x < cells.cols; ++x) {
        for (const int bin : cell_colours(patch, x, y)) cells(y, x) += of_bin(bin) / 4;
      }
    }
    return cells;
  }

  /// The patch's features, with cells of the background's colours muted by up to `mask`.
  Planes masked_features(const cv::Mat& patch, const Recipe& recipe, double mask) const {
    const Plane weight(1 - mask + mask * likelihood(patch));
    Planes features = reference_features(patch, recipe);
    for (Plane& plane : features) plane = plane.mul(weight);
    return features;
  }

  Plane target = Plane::zeros(1, 2048);
  Plane background = Plane::zeros(1, 2048);
};

}  // namespace kcf::test
