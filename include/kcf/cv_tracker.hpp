#pragma once

// kcf as a `cv::Tracker`. A program that includes this also links OpenCV's video module.

#include <opencv2/video/tracking.hpp>

#include "kcf/error.hpp"
#include "kcf/tracker.hpp"

namespace kcf {

/// Stands where `cv::TrackerKCF` or `cv::TrackerCSRT` would. It throws what `Tracker` throws.
class CvTracker : public cv::Tracker {
 public:
  explicit CvTracker(const Options& options = {}) : tracker_(options) {}

  static cv::Ptr<CvTracker> create(const Options& options = {}) {
    return cv::makePtr<CvTracker>(options);
  }

  void init(cv::InputArray image, const cv::Rect& box) override {
    tracker_.init(image.getMat(), box);
  }

  /// Returns false while the target is lost. `box` is the best guess even then.
  bool update(cv::InputArray image, cv::Rect& box) override {
    const Result result = tracker_.update(image.getMat());
    box = result.box;
    return result.status == Status::tracking;
  }

 private:
  kcf::Tracker tracker_;
};

}  // namespace kcf
