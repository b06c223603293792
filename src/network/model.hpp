#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "network/version.hpp"

namespace kcf::network {

/// A convolution with zero padding of (kernel - 1) / 2. A fully connected layer has kernel 1.
struct Convolution {
  int inputs = 0;  ///< The channels that each output reads: 1 if it is depthwise.
  int outputs = 0;
  int kernel = 1;
  int stride = 1;
  std::vector<float> weights;  ///< By output, input, row and column.
  std::vector<float> bias;

  int taps() const { return kernel * kernel; }
  float weight(int output, int input, int tap = 0) const {
    return weights[(output * inputs + input) * taps() + tap];
  }
};

inline Convolution zero_layer(int inputs, int outputs) {
  return {.inputs = inputs,
          .outputs = outputs,
          .weights = std::vector<float>(inputs * outputs),
          .bias = std::vector<float>(outputs)};
}

/// The pointwise layer that does `first` and then `second`.
inline Convolution composed(const Convolution& first, const Convolution& second) {
  Convolution both = zero_layer(first.inputs, second.outputs);
  both.bias = second.bias;
  for (int output = 0; output < second.outputs; ++output) {
    for (int middle = 0; middle < first.outputs; ++middle) {
      const float weight = second.weight(output, middle);
      both.bias[output] += weight * first.bias[middle];
      for (int input = 0; input < first.inputs; ++input) {
        both.weights[output * first.inputs + input] += weight * first.weight(middle, input);
      }
    }
  }
  return both;
}

/// Squeeze-and-excitation (Hu et al. 2018): a factor for each channel, from the channels' means.
/// A ReLU lies between the layers, and a sigmoid follows, which is a hard one in the backbone.
struct Excitation {
  Convolution reduce;
  Convolution restore;
};

/// The inverted residual block of MobileNetV3 (Howard et al. 2019), in one of three forms:
///
///     the stem      3x3 `expand`, hard swish, 3x3 `depthwise`, ReLU, `excitation`, `project`
///     3x3           `expand`, ReLU, `depthwise`, ReLU, `project`
///     5x5           `expand`, hard swish, `depthwise`, `excitation`, hard swish, `project`
struct Block {
  Convolution expand;
  Convolution depthwise;
  std::optional<Excitation> excitation;
  Convolution project;

  bool is_stem() const { return expand.kernel == 3; }
  bool is_5x5() const { return depthwise.kernel == 5; }
  bool adds_its_input() const { return depthwise.stride == 1 && expand.inputs == project.outputs; }
};

/// The pointwise layers that the two crops' features pass before they are correlated.
struct Projections {
  Convolution of_template;
  Convolution of_search;
};

/// What v3 adds to the pixel-wise correlation. That passes the 2x2 `smooth`, a ReLU6 and `mix`. The
/// search features are also correlated channel by channel with the template's central cells, and
/// `merge` takes both results, in that order.
struct ChannelCorrelation {
  static constexpr int kKernel = 4;
  static constexpr int kFirstCell = (kTemplateGrid - kKernel) / 2;

  Convolution smooth;
  Convolution mix;
  Projections projections;
  Convolution merge;
};

/// A ReLU6 follows `pointwise` in v2, and `depthwise` in v3.
struct Separable {
  Convolution depthwise;
  Convolution pointwise;
};

/// One half of the head. It starts with the pixel-wise correlation, whose channels are the products
/// of a search cell with each cell of the template.
struct Branch {
  static constexpr int kDepth = 6;

  Projections projections;
  Excitation excitation;
  std::optional<ChannelCorrelation> channel_correlation;
  std::array<Separable, kDepth> tower;
  Convolution output;
};

/// The weights of a network.
struct Model {
  Version version = Version::v3;
  std::vector<Block> backbone;
  Branch classes;  ///< Gives the logits of background and target.
  Branch boxes;    ///< Gives the logarithms of the distances to the box's four edges.
};

/// Reads `backbone.onnx` and `head.onnx` in `folder`, or those files under their published names.
/// @throws InvalidArgument unless they have the layers of NanoTrack v2 or v3.
/// @throws Unavailable if this build has no network module, or it does not load.
std::shared_ptr<const Model> load_model(const std::filesystem::path& folder);

}  // namespace kcf::network
