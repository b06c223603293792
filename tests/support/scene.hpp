#pragma once

#include <opencv2/imgproc.hpp>

#include "core/overlap.hpp"

namespace kcf::test {

/// Random colours, blurred to blobs of about `grain` pixels and stretched to full contrast.
inline cv::Mat texture(cv::Size size, int seed, double grain = 2) {
  cv::Mat noise(size, CV_32FC3);
  cv::RNG(seed + 1).fill(noise, cv::RNG::NORMAL, 0, 1);
  cv::GaussianBlur(noise, noise, {}, grain);
  cv::Mat image;
  noise.convertTo(image, CV_8UC3, 200 * grain, 128);
  return image;
}

/// A textured target over a still background with the same colours.
class Scene {
 public:
  explicit Scene(cv::Size size = {320, 240}, cv::Rect2f box = {140, 100, 40, 40}, int seed = 0)
      : background_(texture(size, seed)), target_(texture(box.size(), seed + 100)), box_(box) {}

  const cv::Rect2f& box() const { return box_; }
  const cv::Mat& background() const { return background_; }
  cv::Mat frame() const { return frame(box_); }
  cv::Mat shifted(float x, float y) const { return frame(box_ + cv::Point2f(x, y)); }

  /// The target stretched to `box`, then turned clockwise by `degrees`.
  cv::Mat frame(const cv::Rect2f& box, float degrees = 0) const {
    const double c = std::cos(degrees * CV_PI / 180);
    const double s = std::sin(degrees * CV_PI / 180);
    const double sx = box.width / static_cast<float>(target_.cols);
    const double sy = box.height / static_cast<float>(target_.rows);
    const cv::Matx22d turn(c * sx, -s * sy, s * sx, c * sy);
    // OpenCV puts the centre of pixel 0 at 0, where boxes have it at a half.
    const cv::Vec2d move = cv::Vec2d(centre_of(box).x - 0.5, centre_of(box).y - 0.5) -
                           turn * cv::Vec2d((target_.cols - 1) / 2.0, (target_.rows - 1) / 2.0);
    const cv::Matx23d warp(turn(0, 0), turn(0, 1), move[0], turn(1, 0), turn(1, 1), move[1]);
    cv::Mat image = background_.clone();
    cv::Mat drawn;
    cv::warpAffine(target_, drawn, warp, image.size());
    drawn.copyTo(image, covered(warp));
    return image;
  }

 private:
  /// The pixels that lie between four of the target's, to the 32nd of a pixel that OpenCV resolves.
  /// BORDER_TRANSPARENT would give a target another edge in each version of OpenCV.
  cv::Mat covered(const cv::Matx23d& warp) const {
    const cv::Matx22d turn_back = warp.get_minor<2, 2>(0, 0).inv();
    cv::Matx23d back = turn_back * cv::Matx23d(1, 0, -warp(0, 2), 0, 1, -warp(1, 2));
    for (const int axis : {0, 1}) back(axis, 2) += 1.0 / 64 - 0.5;
    cv::Mat mask = cv::Mat::zeros(background_.size(), CV_8UC1);
    if (target_.cols < 2 || target_.rows < 2) return mask;
    cv::warpAffine(cv::Mat::ones(target_.size() - cv::Size(1, 1), CV_8UC1), mask, back, mask.size(),
                   cv::INTER_NEAREST | cv::WARP_INVERSE_MAP);
    return mask;
  }

  cv::Mat background_;
  cv::Mat target_;
  cv::Rect2f box_;
};

/// The planes of a BGR image of even size as NV12: luma, then half as many rows of U, V pairs.
inline cv::Mat to_nv12(const cv::Mat& bgr) {
  cv::Mat planar;
  cv::cvtColor(bgr, planar, cv::COLOR_BGR2YUV_I420);
  cv::Mat nv12 = planar.clone();
  const int pairs = bgr.rows * bgr.cols / 4;
  for (int i = 0; i < pairs; ++i) {
    nv12.ptr(bgr.rows)[2 * i] = planar.ptr(bgr.rows)[i];
    nv12.ptr(bgr.rows)[2 * i + 1] = planar.ptr(bgr.rows)[pairs + i];
  }
  return nv12;
}

}  // namespace kcf::test
