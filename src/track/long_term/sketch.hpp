#pragma once

#include <algorithm>
#include <array>

#include "sampling/geometry.hpp"

namespace kcf {

/// An upright box as a few cells of grey and of two opponent colours, plane by plane.
struct Sketch {
  static constexpr int kSide = 6;
  static constexpr int kCells = kSide * kSide;
  static constexpr int kPlanes = 3;

  /// A cell is the mean of a square of sampled pixels with this side.
  static constexpr int kPixels = 2;

  std::array<float, std::size_t{kPlanes} * kCells> values{};
};

/// Turns sampled pixels into the planes of so many cells.
void to_cells(const Pixel* pixels, int columns, int rows, float* cells);

/// Gives each cell Lin's concordance of `wanted` with the box that starts there, in -1..1: their
/// correlation, less for any difference in brightness, colour or contrast. `rates` has the size of
/// a plane, and means nothing where no box fits.
void rate_boxes(const float* cells, int columns, int rows, const Sketch& wanted, float* rates);

inline float concordance(const Sketch& wanted, const Sketch& seen) {
  std::array<float, Sketch::kCells> rates{};
  rate_boxes(seen.values.data(), Sketch::kSide, Sketch::kSide, wanted, rates.data());
  return rates[0];
}

/// The latest sketches of some things, newest first. Those not yet taken have no pattern.
template <std::size_t kSize>
struct Sketchbook {
  void add(const Sketch& sketch) {
    std::shift_right(pages.begin(), pages.end(), 1);
    pages[0] = sketch;
  }

  /// The highest concordance with a page from number `first` on, or 0.
  float likeness_of(const Sketch& sketch, std::size_t first = 0) const {
    float best = 0;
    for (std::size_t i = first; i < kSize; ++i)
      best = std::max(best, concordance(pages[i], sketch));
    return best;
  }

  std::array<Sketch, kSize> pages{};
};

}  // namespace kcf
