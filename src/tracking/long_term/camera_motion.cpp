#include "tracking/long_term/camera_motion.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

namespace kcf {
namespace {

float median_of(const cv::Mat& flow, int axis) {
  cv::Mat1f values;
  cv::extractChannel(flow, values, axis);
  float* first = values[0];
  float* middle = first + values.total() / 2;
  std::nth_element(first, middle, first + values.total());
  return *middle;
}

}  // namespace

BroxOptions CameraMotion::flow_options() {
  BroxOptions options;
  // So little smoothing lets a few sweeps follow a jerk of an eighth of the frame.
  options.alpha = 0.01F;
  options.gamma = 0;
  options.scale_factor = 0.8F;
  options.inner_iterations = 2;
  return options;
}

void CameraMotion::see(int frame, Vec2 size, Sampler& sampler) {
  const Placement whole = covering(size, kThumbnail);
  std::swap(last_, now_);
  sampler.patch(frame, whole, kThumbnail).copyTo(now_);
  step_ = {whole.across.x, whole.down.y};
  shift_.reset();
}

Vec2 CameraMotion::shift(BroxFlow& flow) {
  if (last_.empty()) return {0, 0};
  if (!shift_) {
    const cv::Mat moves = flow.compute(last_, now_);
    shift_ = Vec2{median_of(moves, 0), median_of(moves, 1)} * step_;
  }
  return *shift_;
}

}  // namespace kcf
