#pragma once

#include <array>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "kcf/result.hpp"

// A small scene of up to three objects.

namespace kcf::test {

using Boxes = std::vector<cv::Rect2f>;

inline cv::Mat tinted(int seed, cv::Size size, const cv::Scalar& colour, double contrast) {
  cv::Mat coarse(size / 5, CV_8UC3);
  cv::RNG(seed).fill(coarse, cv::RNG::NORMAL, colour, cv::Scalar::all(contrast));
  cv::Mat smooth;
  cv::resize(coarse, smooth, size, 0, 0, cv::INTER_CUBIC);
  return smooth;
}

inline cv::Rect2f at(int x, int y) { return cv::Rect(x, y, 40, 40); }

/// Object `i` is in `boxes[i]`, in front of those before it. An empty box hides it.
inline cv::Mat picture(const Boxes& boxes) {
  static const cv::Mat background = tinted(1, {400, 240}, cv::Scalar::all(120), 20);
  const std::array<cv::Scalar, 3> colours{{{60, 90, 200}, {190, 110, 60}, {70, 190, 90}}};
  cv::Mat frame = background.clone();
  for (int i = 0; i < std::ssize(boxes); ++i) {
    if (!boxes[i].empty())
      tinted(2 + i, boxes[i].size(), colours.at(i), 45).copyTo(frame(boxes[i]));
  }
  return frame;
}

template <typename Tracks>
std::vector<TargetId> ids(const Tracks& results) {
  std::vector<TargetId> all;
  all.reserve(results.size());
  for (const auto& result : results) all.push_back(result.id);
  return all;
}

}  // namespace kcf::test
