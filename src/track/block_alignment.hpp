#pragma once

#include <opencv2/core/mat.hpp>

#include "sampling/geometry.hpp"

// The arithmetic of `CameraMotion`, on continuous images of grey levels.

namespace kcf {

/// A zoom and a roll about the origin, and then a shift. All zeros is no motion.
struct Similarity {
  float zoom = 0;  ///< The scale times the cosine of the roll, less 1.
  float roll = 0;  ///< The scale times its sine.
  Vec2 shift{0, 0};

  /// How far it moves `point`.
  Vec2 at(Vec2 point) const {
    return Vec2{zoom * point.x - roll * point.y, roll * point.x + zoom * point.y} + shift;
  }
  float scale() const { return length_of({1 + zoom, roll}); }
};

/// The variance of grey levels below which a part of an image shows only noise.
constexpr float kFlatVariance = 4;

/// The most pixels of an image that is aligned.
constexpr int kMostAlignedPixels = 10'240;

void take_greys(const Pixel* pixels, cv::Mat1f& greys);

/// The sides of `image` are twice those of `half`.
void halve(const cv::Mat1f& image, cv::Mat1f& half);

/// Improves `motion`, which takes `before` to `after` and is in the pixels of a frame of size
/// `frame`, by one step of Gauss and Newton. Returns the blocks' mean correlation before it.
float align_blocks(const cv::Mat1f& before, const cv::Mat1f& after, Vec2 frame, Similarity& motion);

}  // namespace kcf
