#include "pipeline/stillness.hpp"

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>

namespace kcf {

cv::Mat Stillness::thumbnail(const Frame& frame) {
  constexpr int kWidth = 160;
  constexpr int kHeight = 96;
  detect::Letterbox box{kWidth, kHeight, 0, 0, kWidth, kHeight};
  box.is_bilinear = false;
  const Tensor planes = preprocessor_.run({&frame, 1}, {&box, 1}, 1, false, false);
  cv::Mat levels;
  cv::Mat(3 * kHeight, kWidth, CV_32F, planes.data.get()).convertTo(levels, CV_8U);
  return levels;
}

bool Stillness::has_changed(const Frame& frame) {
  constexpr int kLeastStep = 14;      // in grey levels; a codec's keyframe changes less
  constexpr int kStepsPerMedian = 8;  // over five deviations of Gaussian noise
  constexpr int kLeastSamples = 4;
  if (known_.empty()) return true;
  cv::Mat1b change;
  cv::absdiff(thumbnail(frame), known_, change);
  std::array<int, 256> counts{};
  for (int i = 0; i < static_cast<int>(change.total()); ++i) ++counts[change.data[i]];
  int median = 0;
  for (std::size_t below = counts[0]; 2 * below < change.total();) below += counts[++median];
  // When most of the picture changes that much, it is no noise.
  if (median >= kLeastStep) return true;
  const int step = std::max(kLeastStep, kStepsPerMedian * median + kStepsPerMedian / 2);
  return cv::countNonZero(change > step) >= kLeastSamples;
}

}  // namespace kcf
