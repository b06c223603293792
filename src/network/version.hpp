#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace kcf::network {

/// The releases of NanoTrack, a Siamese tracker by Honglin Chu.
enum class Version : std::uint8_t { v2, v3 };

/// The side of the template crop, in pixels.
constexpr int kTemplateSide = 127;

/// Crop pixels from one cell of features to the next.
constexpr int kStride = 16;

/// The sides of the two crops' features, in cells.
constexpr int kTemplateGrid = 8;
constexpr int kSearchGrid = 16;
constexpr int kTemplateCells = kTemplateGrid * kTemplateGrid;
constexpr int kSearchCells = kSearchGrid * kSearchGrid;

/// The layers also take a smaller search crop, which does for a target whose place is known. With 8
/// cells the boxes would be cut short.
constexpr int kNearGrid = 10;

/// The shapes and the published constants of a version.
struct Constants {
  int channels;         ///< Of the backbone's features.
  int search_grid;      ///< The side of the search crop's features, in cells.
  int grid;             ///< The side of the output.
  float window_weight;  ///< The cosine window's share in a cell's rank.
  float shape_penalty;  ///< How much a change of size or of aspect ratio costs.
  float size_rate;      ///< How far the size moves towards a cell of score 1.

  KCF_HOST_DEVICE constexpr int cells() const { return grid * grid; }
  KCF_HOST_DEVICE constexpr int search_cells() const { return search_grid * search_grid; }

  /// The side of the search crop, in pixels.
  KCF_HOST_DEVICE constexpr int search_side() const { return search_grid * kStride - 1; }

  /// A template holds the features by row, column and channel. The blue, green and red that fill a
  /// crop beyond the image follow at this index, and then a zero.
  KCF_HOST_DEVICE constexpr int fill_index() const { return kTemplateCells * channels; }
  KCF_HOST_DEVICE constexpr int template_floats() const { return fill_index() + 4; }
};

KCF_HOST_DEVICE constexpr Constants constants_of(Version version, int search_grid = kSearchGrid) {
  return version == Version::v2
             ? Constants{48, search_grid, search_grid, 0.490F, 0.150F, 0.385F}
             : Constants{96, search_grid, search_grid - 1, 0.455F, 0.138F, 0.348F};
}

}  // namespace kcf::network
