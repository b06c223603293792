#include "vision/cascade/scaled_cascade.hpp"

#include <climits>
#include <cmath>
#include <numbers>

#include "core/text.hpp"
#include "kcf/frame.hpp"
#include "vision/checks.hpp"

namespace kcf {
namespace {

using Node = CascadeModel::Node;
using Octave = CascadeModel::Octave;
using Tree = CascadeModel::Tree;

constexpr int kMaxOctaveScale = 8;
constexpr int kMaxTrees = 8192;
constexpr int kMaxWindowSide = 4096;
// With this bound no score can overflow.
constexpr double kMaxLeaf = 1e30;

void require_valid(const Tree& tree, cv::Size2d cells) {
  for (const Node& node : tree.nodes) {
    const cv::Rect2d rect = node.cells;
    require_within(node.channel, "a channel", 0, kChannels - 1);
    require(!rect.empty() && rect.x >= 0 && rect.y >= 0 && rect.br().x <= cells.width &&
                rect.br().y <= cells.height,
            "the rectangle ", rect.x, ",", rect.y, ",", rect.width, ",", rect.height,
            " (x,y,w,h) must have an area and lie within the window's ", cells.width, "x",
            cells.height, " cells");
    require(std::isfinite(node.threshold), "a threshold must be finite, got ", node.threshold);
  }
  for (const float leaf : tree.leaves) require_within(leaf, "a leaf", -kMaxLeaf, kMaxLeaf);
  require(std::isfinite(tree.rejection), "the rejection threshold must be finite, got ",
          tree.rejection);
}

const Octave& nearest_octave(const CascadeModel& model, double scale) {
  const auto distance = [&](const Octave& o) { return std::abs(std::log2(scale) - o.scale); };
  return *std::min_element(
      model.octaves.begin(), model.octaves.end(),
      [&](const Octave& a, const Octave& b) { return distance(a) < distance(b); });
}

// How a gradient channel's mean changes when the window grows by `ratio`. Shrinking loses detail,
// by a power law (Dollar et al. 2010).
double gradient_gain(double ratio) {
  const double detail = ratio >= 1 ? 1 : 0.89 * std::pow(ratio, 1.099 / std::numbers::ln2);
  return detail / (ratio * ratio);
}

ScaledNode scale_node(const Node& node, double ratio, double gain) {
  const auto corner = [&](int cell) { return static_cast<std::uint16_t>(cvRound(cell * ratio)); };
  const cv::Rect& cells = node.cells;
  ScaledNode scaled{corner(cells.x),      corner(cells.y), corner(cells.br().x),
                    corner(cells.br().y), node.channel,    0};
  const double area = (scaled.right - scaled.left) * (scaled.bottom - scaled.top);
  const double growth = area == 0 ? 1 : area * (node.channel < kFirstColourChannel ? gain : 1);
  const double threshold = node.threshold * growth / cv::Rect2d(cells).area();
  scaled.threshold = static_cast<int>(std::clamp<double>(std::ceil(threshold), INT_MIN, INT_MAX));
  return scaled;
}

// The cells that a side covers. The allowance keeps rounding in the scale from adding one.
int cells_covered(double side) {
  return std::max(1, static_cast<int>(std::ceil(side / kCellSide - 1e-4)));
}

}  // namespace

void require_valid(const CascadeModel& model) {
  require_within(model.window.width, "the window's width", kCellSide, kMaxWindowSide);
  require_within(model.window.height, "the window's height", kCellSide, kMaxWindowSide);
  require_within(model.octaves.size(), "the number of octaves", 1, 2 * kMaxOctaveScale + 1);
  for (std::size_t i = 0; i < model.octaves.size(); ++i) {
    const Octave& octave = model.octaves[i];
    require_within(octave.scale, "an octave's scale", -kMaxOctaveScale, kMaxOctaveScale);
    require_within(octave.trees.size(), "the number of trees in an octave", 1, kMaxTrees);
    const cv::Size2d cells = cv::Size2d(model.window) * (std::exp2(octave.scale) / kCellSide);
    for (std::size_t j = 0; j < octave.trees.size(); ++j) {
      try {
        require_valid(octave.trees[j], cells);
      } catch (const InvalidArgument& error) {
        throw InvalidArgument(text("octave ", i, ", tree ", j, ": ", error.what()));
      }
    }
  }
}

ScaledCascade scale_cascade(const CascadeModel& model, const CascadeOptions& options) {
  ScaledCascade cascade;
  const double range = double{options.max_scale} / options.min_scale;
  for (int i = 0; i < options.scales; ++i) {
    const double scale =
        options.min_scale * std::pow(range, i / std::max(options.scales - 1.0, 1.0));
    const cv::Size2d window = cv::Size2d(model.window) * scale;
    if (std::max(window.width, window.height) > Frame::kMaxSide) break;

    const Octave& octave = nearest_octave(model, scale);
    cascade.levels.push_back({static_cast<float>(window.width), static_cast<float>(window.height),
                              cells_covered(window.width), cells_covered(window.height),
                              static_cast<int>(cascade.trees.size()),
                              static_cast<int>(octave.trees.size())});
    const double ratio = scale / std::exp2(octave.scale);
    const double gain = gradient_gain(ratio);
    for (const Tree& tree : octave.trees) {
      const auto node = [&](int index) { return scale_node(tree.nodes[index], ratio, gain); };
      cascade.trees.push_back({{node(0), node(1), node(2)}, tree.leaves, tree.rejection});
    }
  }
  return cascade;
}

}  // namespace kcf
