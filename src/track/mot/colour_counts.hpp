#pragma once

#include "sampling/geometry.hpp"

namespace kcf::mot {

/// Over all pixels of a patch.
struct ColourSums {
  float grey;
  float chroma;
};

/// Writes the square roots of the histograms of a `Look`'s patch, by stripe, channel and bin.
ColourSums count_look_colours(const Pixel* patch, float* roots);

}  // namespace kcf::mot
