#pragma once

#include <opencv2/core/mat.hpp>

namespace kcf::io {

/// A rendered video with known boxes, for the demonstration, benchmarks and pictures: a balloon
/// rises out of the hills at dusk and comes closer, past others like it. It is the same every time.
class BalloonScene {
 public:
  static constexpr int kFrames = 240;
  static constexpr int kWidth = 1280;
  static constexpr int kHeight = 720;

  BalloonScene();

  /// The balloon's true box in frame `index`.
  static cv::Rect2f box(int index);

  /// Renders frame `index` as CV_8UC3, reusing the storage of `frame`.
  void render(int index, cv::Mat& frame) const;

  /// Paints only the balloon of frame `index` onto a frame, as in a multiple exposure.
  void paint_target(int index, cv::Mat& frame) const;

 private:
  cv::Mat background_;
  cv::Mat4f balloon_;
};

}  // namespace kcf::io
