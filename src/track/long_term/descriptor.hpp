#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "engine/state.hpp"
#include "kcf/view.hpp"

// A search sees every target at one size: the frame is resampled, upright, so that the box becomes
// a square of `kBoxPixels`.

namespace kcf {

constexpr float kBoxPixels = 24;

/// The cells across the part that is compared: the box and a little of its outline.
constexpr int kWindowCells = 7;

/// A template has one more cell on each side, for the gradients and for small shifts.
constexpr Grid kTemplate{kWindowCells + 2, kWindowCells + 2};

/// The place of a patch around `pose`, at the size of a search.
inline Placement upright_at(const Pose& pose) {
  const Vec2 step = pose.size * (1 / kBoxPixels);
  return {pose.centre, {step.x, 0}, {0, step.y}};
}

/// The integral channels of a host image, in memory that is reused.
class Channels {
 public:
  /// Valid until the next call.
  View of(const cv::Mat& image);

 private:
  std::vector<int> sums_;
};

/// The floats in a descriptor.
int descriptor_size();

/// Describes templates that lie one below the other, in a row each. The squared Euclidean distance
/// between two rows is near 0 for the same appearance, and about 1 for unrelated ones.
void describe_templates(const cv::Mat& templates, Channels& channels, cv::Mat1f& descriptors);

}  // namespace kcf
