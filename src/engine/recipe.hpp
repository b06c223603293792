#pragma once

#include "engine/belief_settings.hpp"
#include "kcf/options.hpp"
#include "network/version.hpp"
#include "sampling/geometry.hpp"

// A preset is a recipe: the settings of each part. The defaults are `standard`'s.
// docs/method/algorithm.md has the equations, and accuracy.md says what each part adds.

namespace kcf {

/// The search window. Each side is `side` times the box's, plus `padding` times the square root of
/// its area. Around a small box it grows to `min_side` pixels.
struct WindowSettings {
  float side = 1;
  float padding = 1.6F;
  float min_side = 64;

  /// The share of the smoothed velocity that the window moves ahead by.
  float velocity_prediction = 0.4F;

  /// The share of its score that a position at the window's edge loses.
  float displacement_penalty = 0.2F;

  bool operator==(const WindowSettings&) const = default;
};

/// The channels of each feature, in the order of their planes. See kernels/features/.
struct FeatureSettings {
  /// FHOG has a channel for each of these axes, and for both of its directions. With 9, as in the
  /// paper, a gradient goes to the nearest direction. With 4 it is split between two.
  int axes = 4;
  bool textures = false;      ///< Whether it also has its four texture channels.
  float clip = 0.35F;         ///< The most that a normalised histogram's bin counts for.
  float noise_floor = 55000;  ///< Gradient energy that FHOG does not amplify.

  static constexpr int kColourChannels = 3;
  float chroma_gain = 6;  ///< The weight of the two opponent colours against grey.

  KCF_HOST_DEVICE constexpr int first_colour_channel() const {
    return 3 * axes + (textures ? 4 : 0);
  }
  KCF_HOST_DEVICE constexpr int channels() const {
    return first_colour_channel() + kColourChannels;
  }

  bool operator==(const FeatureSettings&) const = default;
};

enum class FilterKind { kcf, bacf };

/// The translation filter. See kernels/filters/.
struct FilterSettings {
  FilterKind kind = FilterKind::kcf;
  Kernel kernel = Kernel::gaussian;
  float kernel_sigma = 0.85F;
  float regularisation = 1e-3F;  ///< KCF's lambda, or BACF's mu.
  float label_sigma = 0.09F;     ///< As a share of the square root of the box's area.
  float learning_rate = 0.018F;
  bool blend_solutions = false;  ///< Averages each frame's solution instead of solving the average.

  /// The floats that the filter keeps for each bin of a spectrum.
  KCF_HOST_DEVICE constexpr int floats_per_bin(int channels) const {
    return kind == FilterKind::bacf ? 2 * channels : 1;
  }

  bool operator==(const FilterSettings&) const = default;
};

/// The scale estimator that runs the translation filter on every pair of these scales and angles.
/// With one of each it is off. See kernels/scale/.
struct PyramidSettings {
  int scales = 1;
  int angles = 1;
  float scale_step = 1.03F;
  float angle_step = 10 * kPi / 180;

  bool operator==(const PyramidSettings&) const = default;
};

/// The scale estimator with a one-dimensional filter for each axis (DSST). Steps are logarithms, or
/// radians. See kernels/scale/.
struct ScaleFilterSettings {
  int axes = 2;  ///< The first so many of size, aspect ratio and angle. With none it is off.
  float size_step = 0.09F;
  float aspect_step = 0.08F;
  float angle_step = 10 * kPi / 180;
  float learning_rate = 0.03F;

  bool operator==(const ScaleFilterSettings&) const = default;
};

/// The colour histograms of the target and its surroundings. See kernels/colour/.
struct ColourSettings {
  float weight = 0.5F;      ///< In the score of a position, against the filter's response.
  float first_mask = 0.9F;  ///< How far background colours mute the features of the first patch.
  float mask = 0.3F;        ///< The same for every later patch.
  float learning_rate = 0.04F;

  bool operator==(const ColourSettings&) const = default;
};

/// A glance only finds a target and judges the match. It leaves the size, the angle and learning to
/// a later frame, as ECO learns on few frames (Danelljan et al. 2017).
struct GlanceSettings {
  int most = 3;  ///< In a row. With 0 they are off.

  /// They go on while the box, at its last rate, has changed by fewer of the scale filter's steps,
  float most_shift = 0.4F;
  /// and its cells correlate so well with those that were last learnt.
  float likeness = 0.8F;

  bool operator==(const GlanceSettings&) const = default;
};

/// The Siamese network, and its fusion with the filter. See kernels/fusion-inl.hpp.
struct NetworkSettings {
  int interval = 0;  ///< The most frames between a target's passes. With 0 it is off.
  network::Version version = network::Version::v3;  ///< `make_engine` takes it from the files.

  /// A target is in doubt while its peak is below this share of its mean one,
  float doubtful_peak = 0.8F;
  /// and while the network's last box overlapped the filter's by less than this.
  float doubtful_overlap = 0.75F;

  /// A target that has changed by this much since its last pass is due for the next.
  float most_change = 0.05F;

  bool operator==(const NetworkSettings&) const = default;
};

struct Recipe {
  Grid grid{24, 24};
  WindowSettings window;
  FeatureSettings features;
  FilterSettings filter;
  PyramidSettings pyramid;
  ScaleFilterSettings scale_filter;
  ColourSettings colour;
  GlanceSettings glance;
  NetworkSettings network;
  BeliefSettings belief;

  /// A peak below the target's mean one slows learning by their ratio to this power.
  float reliability_power = 1;

  /// Below this confidence in a frame, the filter has no match and learns nothing.
  float lost_threshold = 0.05F;

  KCF_HOST_DEVICE constexpr int channels() const { return features.channels(); }

  KCF_HOST_DEVICE constexpr bool has_network() const { return network.interval > 0; }

  /// The windows that one search looks through.
  KCF_HOST_DEVICE constexpr int hypotheses() const { return pyramid.scales * pyramid.angles; }

  bool operator==(const Recipe&) const = default;
};

KCF_HOST_DEVICE constexpr Recipe preset_recipe(Preset preset) {
  Recipe recipe;
  if (preset == Preset::classic) {
    recipe.grid = {32, 32};
    recipe.window = {.side = 2.5F,
                     .padding = 0,
                     .min_side = 0,
                     .velocity_prediction = 0,
                     .displacement_penalty = 0};
    recipe.features = {
        .axes = 9, .textures = true, .clip = 0.2F, .noise_floor = 30000, .chroma_gain = 4};
    recipe.filter = {.kernel_sigma = 0.5F,
                     .regularisation = 1e-4F,
                     .label_sigma = 0.1F,
                     .learning_rate = 0.02F,
                     .blend_solutions = true};
    recipe.pyramid = {.scales = 5, .angles = 3};
    recipe.scale_filter.axes = 0;
    recipe.colour = {.weight = 0, .first_mask = 0, .mask = 0};
    recipe.reliability_power = 0;
    recipe.glance.most = 0;
  } else if (preset == Preset::accurate || preset == Preset::hybrid) {
    recipe.grid = {32, 32};
    recipe.window = {.side = 0, .padding = 4, .min_side = 96, .displacement_penalty = 0.45F};
    recipe.features.noise_floor = 45000;
    recipe.filter = {.kind = FilterKind::bacf,
                     .kernel = Kernel::linear,
                     .regularisation = 0.12F,
                     .label_sigma = 0.08F,
                     .learning_rate = 0.025F};
    recipe.scale_filter.axes = 3;
    recipe.colour = {.weight = 0.47F, .first_mask = 0, .mask = 0.45F, .learning_rate = 0.05F};
    recipe.reliability_power = 2;
  }
  if (preset == Preset::hybrid) {
    recipe.window.padding = 3.5F;
    recipe.scale_filter.axes = 2;
    recipe.glance.most = 0;
    recipe.network.interval = 1;
  }
  return recipe;
}

/// The preset's recipe with the user's settings.
/// @throws InvalidArgument for wrong options.
Recipe make_recipe(const Options& options);

}  // namespace kcf
