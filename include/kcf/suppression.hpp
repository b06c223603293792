#pragma once

#include <memory>
#include <opencv2/core/types.hpp>
#include <vector>

#include "kcf/backend.hpp"
#include "kcf/export.hpp"
#include "kcf/stream.hpp"
#include "kcf/view.hpp"

namespace kcf {

/// A box in pixels. The higher its score, the surer the detector is.
struct Detection {
  cv::Rect2f box;
  float score = 0;
};

/// Detections in the caller's memory.
struct DetectionList {
  /// CV_32FC1, with a row of x, y, width, height and score for each. Its height is the list's
  /// capacity. Rows past the count have no meaning.
  View rows;

  /// One CV_32SC1 element: how many there are. It exceeds the capacity when some did not fit.
  View count;
};

class SuppressionEngine;

/// Greedy non-maximum suppression. Boxes are taken by falling score, and equal scores by rising y,
/// x, width and height. A box goes if its intersection with a kept one exceeds `max_overlap` of the
/// smaller one's area. Every back end gives exactly this result. See `View` for when calls wait.
class KCF_API Suppressor {
 public:
  /// @throws InvalidArgument unless `max_overlap` is in [0, 1]. With 1, boxes are only sorted.
  /// @throws Unavailable if `backend` cannot run here.
  explicit Suppressor(float max_overlap = 0.65F, Backend backend = Backend::cpu);
  Suppressor(Suppressor&&) noexcept;
  Suppressor& operator=(Suppressor&&) noexcept;
  ~Suppressor();

  /// The boxes that stay, best first.
  std::vector<Detection> suppress(const std::vector<Detection>& candidates);

  /// The same between lists, which must not share memory. Without a count, every row of
  /// `candidates` is one.
  /// @throws InvalidArgument for a list of the wrong type or shape.
  void suppress_into(const DetectionList& candidates, const DetectionList& kept,
                     Stream stream = nullptr);

 private:
  std::unique_ptr<SuppressionEngine> engine_;
  bool on_gpu_;
};

}  // namespace kcf
