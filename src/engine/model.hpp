#pragma once

#include <cstddef>

#include "engine/recipe.hpp"

// What a target has learnt. Every engine lays it out alike. A spectrum is stored as pairs of
// floats, as `Fft` gives it.

namespace kcf {

/// Colours are binned by the top three bits of blue, and four of green and of red.
constexpr int kColourBins = 1 << 11;

/// A box as a whole is described by a histogram of 8 gradient directions in each of 32 cells.
constexpr int kHogCells = 32;
constexpr int kHogDirections = 8;
constexpr int kHogFeatures = kHogCells * kHogDirections;

/// Along each of its axes, the scale filter describes 8 samples of the box in that way.
constexpr int kScaleSamples = 8;
constexpr int kScaleValues = kScaleSamples * kHogFeatures;
constexpr int kMaxScaleAxes = 3;

/// Cuts arrays out of a block of memory, each on a cache line. Without a block it only measures.
class Carver {
 public:
  KCF_HOST_DEVICE constexpr explicit Carver(float* block) : block_(block) {}

  template <typename T = float>
  KCF_HOST_DEVICE T* take(std::size_t count) {
    float* start = block_ == nullptr ? nullptr : block_ + used_;
    used_ += (count * sizeof(T) + 63) / 64 * 16;
    return reinterpret_cast<T*>(start);
  }

  /// The floats taken so far.
  KCF_HOST_DEVICE std::size_t used() const { return used_; }

 private:
  float* block_;
  std::size_t used_ = 0;
};

/// Starting overwrites it, whatever it held.
struct Model {
  KCF_HOST_DEVICE Model(const Recipe& recipe, Carver&& block) {
    const int bins = recipe.grid.bins();
    mean_patch = block.take(2 * bins * recipe.channels());
    filter = block.take(bins * recipe.filter.floats_per_bin(recipe.channels()));
    label = block.take(bins);
    target_colours = block.take(kColourBins);
    background_colours = block.take(kColourBins);
    confident_colours = block.take(kColourBins);
    colour_likelihood = block.take(kColourBins);
    settled_grey = block.take(recipe.grid.cells());
    given_grey = block.take(recipe.grid.cells());
    first_edges = block.take(kHogFeatures);
    confident_edges = block.take(kHogFeatures);
    scale_energy = block.take(kMaxScaleAxes * kScaleSamples);
    scale_samples = block.take(recipe.scale_filter.axes * kScaleValues);
    const int networks = recipe.has_network() ? 1 : 0;
    network_template =
        block.take(networks * network::constants_of(recipe.network.version).template_floats());
    network_size_factors = block.take(networks * 2);
    floats = block.used();
  }

  // The translation filter.
  float* mean_patch;  ///< The spectra of the running mean of the features.
  float* filter;      ///< KCF's real dual coefficients, or BACF's spectra.
  float* label;       ///< The real spectrum of the wanted response.

  // The colour model.
  float* target_colours;
  float* background_colours;
  float* confident_colours;
  float* colour_likelihood;

  float* settled_grey;  ///< The cells of the last patch in which something moved.
  float* given_grey;    ///< Those of the last patch around a box that was given.

  // The templates that confidence compares with.
  float* first_edges;
  float* confident_edges;

  // The scale filter: the running means of its samples' energy and spectra.
  float* scale_energy;
  float* scale_samples;

  // The network: its features of the first box, and what corrects its widths and heights.
  float* network_template;
  float* network_size_factors;

  std::size_t floats;
};

inline std::size_t model_floats(const Recipe& recipe) {
  return Model(recipe, Carver(nullptr)).floats;
}

}  // namespace kcf
