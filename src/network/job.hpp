#pragma once

#include "network/version.hpp"
#include "sampling/geometry.hpp"

namespace kcf::network {

/// One target in one image. All memory is the host's for the CPU, and the device's for the GPU.
struct Job {
  ImageView image;
  Vec2 centre;  ///< In image pixels, where pixel (0, 0) covers 0..1.
  Vec2 size;    ///< Finite and above zero.

  /// The target's template: `Constants::template_floats()` floats, aligned to 16 bytes.
  float* features;

  int search_grid = kSearchGrid;  ///< Or `kNearGrid`.
};

/// From a cell's point to the edges of its box, in crop pixels.
struct alignas(16) Distances {
  float left;
  float top;
  float right;
  float bottom;
};

/// What a search finds. Both arrays start with `Constants::cells()` cells, row by row, and the rest
/// is left as it was. decode.hpp turns a cell into a box.
struct Output {
  float scores[kSearchCells];  ///< The probability that the cell is on the target.
  Distances boxes[kSearchCells];
};

/// The side of the square that has the area of `size` with its context.
KCF_HOST_DEVICE float context_side(Vec2 size) {
  const float context = 0.5F * (size.x + size.y);
  return sqrtf((size.x + context) * (size.y + context));
}

/// Image pixels to one crop pixel, for a target of `size`. A search reads a square of
/// `search_side()` times this round the centre.
KCF_HOST_DEVICE float crop_scale(Vec2 size) { return context_side(size) / kTemplateSide; }

}  // namespace kcf::network
