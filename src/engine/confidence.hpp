#pragma once

#include "sampling/geometry.hpp"

// How well one frame matches a target: a logistic model. It steers the filter and its learning.

namespace kcf {

/// What one frame says about a target.
struct Observation {
  Pose pose;                   ///< Where it seems to be.
  float peak;                  ///< The filter's response there; 1 for a perfect match.
  float first_similarity;      ///< The cosine between its edges and those of the first frame.
  float confident_similarity;  ///< The same for the mean of the confident frames.
  float colour_overlap;        ///< Bhattacharyya's coefficient with the colours of those frames.
  float colour_contrast;       ///< How much likelier its colours are than those around it.

  // The rest lasts only for its frame, and is not saved.

  // Correlations of grey cells. See kernels/likeness-inl.hpp.
  float given_likeness;   ///< Of the box, with the box that was given.
  float box_likeness;     ///< Of the box, with the last one that was learnt.
  float window_likeness;  ///< Of the whole windows, if all in them has moved as the box has.
  bool blank;             ///< Whether the window shows nothing at all.

  float score;        ///< The position score where it seems to be.
  float rival_score;  ///< The highest one outside its box.
  float jump;         ///< From where it was expected, in box sides.
};

/// The terms of the model, or their weights.
struct ConfidenceTerms {
  float bias;
  float peak;
  float first_similarity;
  float confident_similarity;
  float colour_contrast;
  float known_colour_contrast;  ///< The contrast times the colours' overlap.
  float peak_collapse;
  float out_of_view;
};

/// A tracker that has slid onto the background learns it and soon has a high peak again, so it is
/// also compared with templates that it cannot overwrite. Colour counts only as far as it tells the
/// target from its surroundings, which puts grey and colour video on one scale. `visible` is the
/// share of the box in the frame.
KCF_HOST_DEVICE ConfidenceTerms confidence_terms(const Observation& seen, float mean_peak,
                                                 float visible) {
  // A peak below this share of its mean means an occlusion, whatever the occluder looks like.
  constexpr float kCollapsedPeak = 0.4F;
  constexpr float kMostlyVisible = 0.6F;
  const float peak_ratio = mean_peak > 0 ? seen.peak / mean_peak : 1;
  return {.bias = 1,
          .peak = clamped(seen.peak, 0, 1),
          .first_similarity = seen.first_similarity,
          .confident_similarity = seen.confident_similarity,
          .colour_contrast = seen.colour_contrast,
          .known_colour_contrast = seen.colour_overlap * seen.colour_contrast,
          .peak_collapse = clamped(kCollapsedPeak - peak_ratio, 0, kCollapsedPeak),
          .out_of_view = fmaxf(kMostlyVisible - visible, 0)};
}

/// The weights are settings of the filter, chosen for its accuracy like its learning rate.
KCF_HOST_DEVICE float confidence_from(const ConfidenceTerms& terms) {
  constexpr ConfidenceTerms kConfidenceWeights{.bias = -4.45F,
                                               .peak = 1.5F,
                                               .first_similarity = 3,
                                               .confident_similarity = 3,
                                               .colour_contrast = 2,
                                               .known_colour_contrast = 6.5F,
                                               .peak_collapse = -8,
                                               .out_of_view = -16};
  return 1 / (1 + expf(-weighted_sum(kConfidenceWeights, terms)));
}

/// Above this confidence a frame joins the target's long-term templates, at this rate.
constexpr float kConfident = 0.9F;
constexpr float kConfidentRate = 0.03F;

}  // namespace kcf
