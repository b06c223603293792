#pragma once

#include "sampling/geometry.hpp"

namespace kcf::detect {

/// How a frame becomes the three planes of a network's input.
struct Letterbox {
  int width;
  int height;

  /// Where the frame goes. The rest is padding.
  int left;
  int top;
  int inner_width;
  int inner_height;

  /// Plane i holds red, green and blue in turn, or the reverse, times `gain[i]` plus `bias[i]`.
  bool blue_first = false;
  float gain[3] = {1, 1, 1};
  float bias[3] = {0, 0, 0};

  /// Detectors are trained on bilinear resizing, which leaves out pixels when it shrinks a frame.
  /// Otherwise the taps spread over what a pixel covers.
  bool is_bilinear = true;

  KCF_HOST_DEVICE int plane_size() const { return width * height; }
};

/// Fills `planes` from a frame in host memory.
void letterbox_on_cpu(const ImageView& image, const Letterbox& box, float* planes);

}  // namespace kcf::detect
