#pragma once

#include <opencv2/core/mat.hpp>

#include "detect/preprocessor.hpp"

namespace kcf {

/// Tells whether a scene has changed by more than its noise, from thumbnails.
class Stillness {
 public:
  /// `device` is the GPU of frames that are on one.
  explicit Stillness(int device) : preprocessor_(device) {}

  /// Makes `frame` the one that later ones are compared with.
  void remember(const Frame& frame) { known_ = thumbnail(frame); }
  void forget() { known_.release(); }

  /// True also while it remembers none.
  bool has_changed(const Frame& frame);

 private:
  cv::Mat thumbnail(const Frame& frame);

  detect::Preprocessor preprocessor_;
  cv::Mat known_;
};

}  // namespace kcf
