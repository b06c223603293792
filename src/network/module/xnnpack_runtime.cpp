// NanoTrack's layers as graphs for XNNPACK. Pointwise layers with nothing between them are merged.

#include <algorithm>
#include <cmath>

#include "network/module/correlation.hpp"
#include "network/module/graph.hpp"
#include "network/runtime.hpp"

namespace kcf::network {
namespace {

using Value = Graph::Value;

/// The share of `count` inputs from `first` on in a pointwise layer. The first share has the bias.
Convolution share_of(const Convolution& layer, int first, int count) {
  Convolution share = zero_layer(count, layer.outputs);
  if (first == 0) share.bias = layer.bias;
  for (int output = 0; output < layer.outputs; ++output) {
    std::copy_n(&layer.weights[output * layer.inputs + first], count,
                &share.weights[output * count]);
  }
  return share;
}

/// The layer that turns a template cell into its kernel for `correlate_cells`. As z . (Wx + b) is
/// (W'z) . x + z . b, the template's 64 cells are projected twice and the search's 256 not at all.
Convolution kernel_layer(const Projections& projections) {
  const Convolution& search = projections.of_search;
  Convolution transposed = zero_layer(search.outputs, search.inputs + 1);
  for (int output = 0; output < search.outputs; ++output) {
    for (int input = 0; input < search.inputs; ++input) {
      transposed.weights[input * search.outputs + output] = search.weight(output, input);
    }
    transposed.weights[search.inputs * search.outputs + output] = search.bias[output];
  }
  return composed(projections.of_template, transposed);
}

Value squeeze(Graph& graph, const Value& in, const Excitation& excitation) {
  return graph.convolve(graph.mean(in), excitation.reduce, kRelu);
}

/// A hard sigmoid is x / 6 + 1 / 2 within 0 and 1, so the layer before it can do it.
Value excite_hard(Graph& graph, const Value& in, const Excitation& excitation) {
  Convolution restore = excitation.restore;
  for (float& weight : restore.weights) weight /= 6;
  for (float& bias : restore.bias) bias = bias / 6 + 0.5F;
  return graph.scale(in, graph.convolve(squeeze(graph, in, excitation), restore, {0, 1}));
}

Value add_block(Graph& graph, const Value& in, const Block& block, float* result) {
  Value x = block.is_stem() || block.is_5x5() ? graph.hard_swish(graph.convolve(in, block.expand))
                                              : graph.convolve(in, block.expand, kRelu);
  x = graph.convolve(x, block.depthwise, block.is_5x5() ? Bounds() : kRelu);
  if (block.excitation) x = excite_hard(graph, x, *block.excitation);
  if (block.is_5x5()) x = graph.hard_swish(x);
  return block.adds_its_input() ? graph.add(in, graph.convolve(x, block.project), result)
                                : graph.convolve(x, block.project, {}, result);
}

Graph backbone_graph(const Model& model, float* crop, int side, float* features) {
  Graph graph;
  Value x = graph.input(crop, side, 3);
  for (const Block& block : model.backbone) {
    x = add_block(graph, x, block, &block == &model.backbone.back() ? features : nullptr);
  }
  return graph;
}

/// What the head reads.
struct Features {
  static constexpr int kKernel = ChannelCorrelation::kKernel;

  explicit Features(int count)
      : channels(count),
        of_template(graph_buffer(kTemplateCells * count)),
        of_centre(graph_buffer(kKernel * kKernel * count)),
        of_search(graph_buffer(kSearchCells * count)) {}

  void set_template(const float* features) {
    std::copy_n(features, kTemplateCells * channels, of_template.data());
    for (int y = 0; y < kKernel; ++y) {
      constexpr int kFirst = ChannelCorrelation::kFirstCell;
      std::copy_n(features + ((kFirst + y) * kTemplateGrid + kFirst) * channels, kKernel * channels,
                  &of_centre[y * kKernel * channels]);
    }
  }

  int channels;
  std::vector<float> of_template;
  std::vector<float> of_centre;
  std::vector<float> of_search;
};

/// Runs a branch as two graphs, with the correlations between them.
class BranchRunner {
 public:
  BranchRunner(const Branch& branch, const Constants& constants, Features& features)
      : constants_(constants),
        features_(features),
        kernels_(graph_buffer(kTemplateCells * (constants.channels + 1))),
        cell_correlation_(graph_buffer(constants.search_cells() * kTemplateCells)),
        result_(graph_buffer(constants.cells() * branch.output.outputs)) {
    before_.convolve(before_.input(features.of_template.data(), kTemplateGrid, constants.channels),
                     kernel_layer(branch.projections), {}, kernels_.data());
    Value x = after_.input(cell_correlation_.data(), constants.search_grid, kTemplateCells);
    const Value squeezed = squeeze(after_, x, branch.excitation);
    x = after_.scale(x, after_.sigmoid(after_.convolve(squeezed, branch.excitation.restore)));
    if (branch.channel_correlation) {
      add_v3_tower(add_channel_correlation(x, *branch.channel_correlation, constants), branch);
    } else {
      add_v2_tower(x, branch);
    }
  }

  /// The output layer's channels, for each cell.
  const float* run() {
    before_.run();
    correlate_cells(features_.of_search.data(), kernels_.data(), constants_,
                    cell_correlation_.data());
    if (!channel_correlation_.empty()) {
      correlate_channels(projected_search_.data(), projected_centre_.data(), constants_,
                         channel_correlation_.data());
    }
    after_.run();
    return result_.data();
  }

 private:
  Value add_channel_correlation(const Value& cells, const ChannelCorrelation& layers,
                                const Constants& constants) {
    const int channels = constants.channels;
    projected_centre_.resize(features_.of_centre.size());
    projected_search_.resize(features_.of_search.size());
    channel_correlation_ = graph_buffer(constants.cells() * channels);
    before_.convolve(before_.input(features_.of_centre.data(), Features::kKernel, channels),
                     layers.projections.of_template, {}, projected_centre_.data());
    before_.convolve(before_.input(features_.of_search.data(), constants.search_grid, channels),
                     layers.projections.of_search, {}, projected_search_.data());

    const Value first =
        after_.convolve(after_.convolve(cells, layers.smooth, kRelu6),
                        composed(layers.mix, share_of(layers.merge, 0, kTemplateCells)));
    const Value second =
        after_.convolve(after_.input(channel_correlation_.data(), constants.grid, channels),
                        share_of(layers.merge, kTemplateCells, channels));
    return after_.add(first, second);
  }

  void add_v2_tower(Value x, const Branch& branch) {
    for (const Separable& layer : branch.tower) {
      x = after_.convolve(after_.convolve(x, layer.depthwise), layer.pointwise, kRelu6);
    }
    after_.convolve(x, branch.output, {}, result_.data());
  }

  void add_v3_tower(Value x, const Branch& branch) {
    const Separable& last = branch.tower.back();
    for (const Separable& layer : branch.tower) {
      x = after_.convolve(x, layer.depthwise, kRelu6);
      if (&layer != &last) x = after_.convolve(x, layer.pointwise);
    }
    after_.convolve(x, composed(last.pointwise, branch.output), {}, result_.data());
  }

  Constants constants_;
  Features& features_;
  std::vector<float> kernels_;
  std::vector<float> cell_correlation_;
  std::vector<float> projected_centre_;
  std::vector<float> projected_search_;
  std::vector<float> channel_correlation_;
  std::vector<float> result_;
  Graph before_;
  Graph after_;
};

/// The backbone and the head, for search crops of one size.
class Searcher {
 public:
  Searcher(const Model& model, int search_grid, float* crop, Features& features)
      : constants_(constants_of(model.version, search_grid)),
        backbone_(backbone_graph(model, crop, constants_.search_side(), features.of_search.data())),
        classes_(model.classes, constants_, features),
        boxes_(model.boxes, constants_, features) {}

  void run(Output& output) {
    backbone_.run();
    const float* logits = classes_.run();
    const float* logs = boxes_.run();
    for (int cell = 0; cell < constants_.cells(); ++cell, logits += 2, logs += 4) {
      output.scores[cell] = 1 / (1 + std::exp(logits[0] - logits[1]));
      output.boxes[cell] = {std::exp(logs[0]), std::exp(logs[1]), std::exp(logs[2]),
                            std::exp(logs[3])};
    }
  }

 private:
  Constants constants_;
  Graph backbone_;
  BranchRunner classes_;
  BranchRunner boxes_;
};

class XnnpackRuntime final : public Runtime {
 public:
  explicit XnnpackRuntime(const Model& model)
      : constants_(constants_of(model.version)),
        crop_(graph_buffer(constants_.search_side() * constants_.search_side() * 3)),
        features_(constants_.channels),
        embed_(backbone_graph(model, crop_.data(), kTemplateSide, features_.of_template.data())),
        wide_(model, kSearchGrid, crop_.data(), features_),
        near_(model, kNearGrid, crop_.data(), features_) {}

  float* crop() override { return crop_.data(); }

  void embed(float* features) override {
    embed_.run();
    std::copy_n(features_.of_template.data(), constants_.fill_index(), features);
  }

  void search(const float* features, int search_grid, Output& output) override {
    features_.set_template(features);
    (search_grid == kNearGrid ? near_ : wide_).run(output);
  }

 private:
  Constants constants_;
  std::vector<float> crop_;
  Features features_;
  Graph embed_;
  Searcher wide_;
  Searcher near_;
};

}  // namespace

Runtime* kcf_network_make_runtime(const Model& model) { return new XnnpackRuntime(model); }

}  // namespace kcf::network
