#pragma once

#include "network/job.hpp"

namespace kcf::network {

/// The patch that holds a crop of `side` pixels, with one row and one column to spare.
KCF_HOST_DEVICE Grid grid_for(int side) { return {(side + 1) / kCell, (side + 1) / kCell}; }

/// The square of an image that the backbone sees.
struct Crop {
  Vec2 corner;  ///< The top left one, in the image.
  float scale;  ///< Image pixels to one crop pixel.

  /// Where a patch of `grid` lies that starts with the crop.
  KCF_HOST_DEVICE Placement placement(Grid grid) const {
    return {corner + grid.extent() * (0.5F * kCell * scale), {scale, 0}, {0, scale}};
  }

  /// Whether a column or a row of the crop has its middle in the image.
  KCF_HOST_DEVICE bool has_column(const ImageView& image, int x) const {
    const float at = corner.x + (x + 0.5F) * scale;
    return at >= image.left && at < image.right + 1;
  }
  KCF_HOST_DEVICE bool has_row(const ImageView& image, int y) const {
    const float at = corner.y + (y + 0.5F) * scale;
    return at >= image.top && at < image.bottom + 1;
  }
};

KCF_HOST_DEVICE Crop crop_of(const Job& job, int side) {
  const float scale = crop_scale(job.size);
  return {job.centre - Vec2{scale, scale} * (0.5F * side), scale};
}

/// Beyond the image, crops have the mean colour of the image that the template came from. It is
/// taken from a thumbnail of this many cells each way.
constexpr int kThumbnailGrid = 8;
constexpr int kThumbnailPixels = Grid{kThumbnailGrid, kThumbnailGrid}.pixels();

KCF_HOST_DEVICE Placement thumbnail_placement(const ImageView& image) {
  const Vec2 corner{static_cast<float>(image.left), static_cast<float>(image.top)};
  const Vec2 size = Vec2{image.right + 1.0F, image.bottom + 1.0F} - corner;
  constexpr int kSide = kThumbnailGrid * kCell;
  return {corner + size * 0.5F, {size.x / kSide, 0}, {0, size.y / kSide}};
}

/// Blue, green or red of a pixel.
KCF_HOST_DEVICE int channel_of(Pixel pixel, int channel) { return (pixel >> (8 * channel)) & 0xFF; }

/// Element `index` of the four that end a template.
KCF_HOST_DEVICE float fill_value(const Pixel* thumbnail, int index) {
  if (index == 3) return 0;
  int sum = 0;
  for (int i = 0; i < kThumbnailPixels; ++i) sum += channel_of(thumbnail[i], index);
  return rintf(static_cast<float>(sum) / kThumbnailPixels);
}

/// The colour at the end of a template.
KCF_HOST_DEVICE Pixel fill_pixel(const float* fill) {
  Pixel pixel = 0;
  for (int c = 0; c < 3; ++c) pixel |= static_cast<int>(clamped(fill[c], 0, 255)) << (8 * c);
  return pixel;
}

}  // namespace kcf::network
