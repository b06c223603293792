#pragma once

// The calls of CTU-IIG/kcf's `KCF_Tracker`, for programs that are written against them.

#include <opencv2/core.hpp>
#include <utility>

#include "kcf/error.hpp"
#include "kcf/tracker.hpp"

/// A box by its centre, size and angle in degrees.
struct BBox_c {
  double cx = 0;
  double cy = 0;
  double w = 0;
  double h = 0;
  double a = 0;

  /// The box before rotation, in whole pixels.
  cv::Rect get_rect() const { return cv::Rect2d(cx - w / 2, cy - h / 2, w, h); }
};

/// A `kcf::Tracker`, whose errors it throws.
class KCF_Tracker {
 public:
  KCF_Tracker() = default;
  explicit KCF_Tracker(const kcf::Options& options) : options_(options) {}

  /// Starts on the target in `box`. A positive `fit_x` and `fit_y` replace the patch size, and
  /// `fit_x` alone makes it square.
  void init(const cv::Mat& image, const cv::Rect& box, int fit_x = -1, int fit_y = -1) {
    kcf::Options options = options_;
    if (fit_x > 0) options.patch_size = {fit_x, fit_y > 0 ? fit_y : fit_x};
    start(options, image, box);
  }

  void track(const cv::Mat& image) { result_ = tracker_.update(image); }

  BBox_c getBBox() const {
    const cv::Rect2d box = result_.box;
    return {box.x + box.width / 2, box.y + box.height / 2, box.width, box.height, result_.angle};
  }

  /// The confidence, in 0..1.
  double getFilterResponse() const { return result_.confidence; }

  /// Starts afresh on `box`, with the patch size of the last `init`.
  void setTrackerPose(const BBox_c& box, const cv::Mat& image) {
    start(started_with_, image, centred(box, cv::Size2d(box.w, box.h)));
  }

  /// Moves the target to the centre of `box`, and keeps its size and its model.
  void updateTrackerPosition(const BBox_c& box) {
    const cv::Rect2f moved = centred(box, result_.box.size());
    tracker_.correct(moved);
    result_.box = moved;
  }

 private:
  static cv::Rect2f centred(const BBox_c& on, const cv::Size2d& size) {
    return cv::Rect2d(on.cx - size.width / 2, on.cy - size.height / 2, size.width, size.height);
  }

  void start(const kcf::Options& options, const cv::Mat& image, const cv::Rect2f& box) {
    kcf::Tracker tracker(options);
    tracker.init(image, box);
    tracker_ = std::move(tracker);
    started_with_ = options;
    result_ = {};
    result_.box = box;
  }

  kcf::Options options_;
  kcf::Options started_with_ = options_;
  kcf::Tracker tracker_;
  kcf::Result result_;
};
