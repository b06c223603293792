#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace kcf::network {

/// The releases of NanoTrack, a Siamese tracker by Honglin Chu.
enum class Version : std::uint8_t { v2, v3 };

/// The sides of the template crop and of the search crop, in pixels.
constexpr int kTemplateSide = 127;
constexpr int kSearchSide = 255;

/// Crop pixels from one cell of features to the next.
constexpr int kStride = 16;

/// The sides of the two crops' features, in cells.
constexpr int kTemplateGrid = 8;
constexpr int kSearchGrid = 16;
constexpr int kTemplateCells = kTemplateGrid * kTemplateGrid;
constexpr int kSearchCells = kSearchGrid * kSearchGrid;

/// The shapes and the published constants of a version.
struct Constants {
  int channels;         ///< Of the backbone's features.
  int grid;             ///< The side of the output, in cells.
  float window_weight;  ///< The cosine window's share in a cell's rank.
  float shape_penalty;  ///< How much a change of size or of aspect ratio costs.
  float size_rate;      ///< How far the size moves towards a cell of score 1.

  KCF_HOST_DEVICE constexpr int cells() const { return grid * grid; }

  /// A template holds the features by row, column and channel. The blue, green and red that fill a
  /// crop beyond the image follow at this index, and then a zero.
  KCF_HOST_DEVICE constexpr int fill_index() const { return kTemplateCells * channels; }
  KCF_HOST_DEVICE constexpr int template_floats() const { return fill_index() + 4; }
};

KCF_HOST_DEVICE constexpr Constants constants_of(Version version) {
  return version == Version::v2 ? Constants{48, 16, 0.490F, 0.150F, 0.385F}
                                : Constants{96, 15, 0.455F, 0.138F, 0.348F};
}

}  // namespace kcf::network
