// Real AdaBoost (Schapire and Singer 1999). A tree cuts one feature into four ranges. There are too
// few examples of the target to weigh them, so its share of each range comes from a Gaussian.

#include "track/long_term/cascade_training.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

#include "vision/cascade/channels.hpp"

namespace kcf {
namespace {

constexpr int kTrees = 48;
constexpr int kFeaturesTried = 6;

/// Scales each tree's vote, which keeps so few examples from being learnt by heart.
constexpr float kShrinkage = 0.3F;

using Shares = std::array<float, 4>;

/// The cuts lie this many deviations from the target's mean, and leave it these shares. They are
/// mirrored if the background lies mostly below.
constexpr std::array kCuts{-1.5F, 1.5F, 3.0F};
constexpr Shares kTargetShares{0.08F, 0.84F, 0.07F, 0.01F};

/// Windows with their scores so far, and their sums for the feature that was last read.
struct Windows {
  Windows(const std::vector<cv::Point>& corners, const Plane<const int>& channels)
      : scores(corners.size()), sums(corners.size()) {
    for (const cv::Point& at : corners) offsets.push_back(at.y * channels.stride + at.x);
  }

  void read(const CascadeModel::Node& feature, const Plane<const int>& channels) {
    const cv::Rect& cells = feature.cells;
    const int* top = &channels.plane(feature.channel)(cells.x, cells.y);
    const int* bottom = top + cells.height * channels.stride;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      const int at = offsets[i];
      sums[i] = static_cast<float>(bottom[at + cells.width] - bottom[at] - top[at + cells.width] +
                                   top[at]);
    }
  }

  void add(const CascadeModel::Tree& tree, const Plane<const int>& channels) {
    read(tree.nodes[0], channels);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      int range = 0;
      for (const CascadeModel::Node& node : tree.nodes) range += sums[i] >= node.threshold ? 1 : 0;
      scores[i] += tree.leaves[range];
    }
  }

  /// Keeps those that score above `rejection`.
  void prune(float rejection) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      offsets[kept] = offsets[i];
      scores[kept] = scores[i];
      kept += scores[i] > rejection ? 1 : 0;
    }
    offsets.resize(kept);
    scores.resize(kept);
    sums.resize(kept);
  }

  std::vector<int> offsets;
  std::vector<float> scores;
  std::vector<float> sums;
};

struct Moments {
  explicit Moments(const std::vector<float>& values) {
    float sum = 0;
    float squares = 0;
    const float first = values.front();
    const float* data = values.data();
    const std::size_t size = values.size();
#pragma omp simd reduction(+ : sum, squares)
    for (std::size_t i = 0; i < size; ++i) {
      const float value = data[i] - first;
      sum += value;
      squares += value * value;
    }
    const auto count = static_cast<float>(size);
    mean = first + sum / count;
    variance = std::max(squares - sum * sum / count, 0.0F) / count;
  }

  float mean;
  float variance;
};

CascadeModel::Node random_feature(int cells, cv::RNG& random) {
  const int width = random.uniform(1, cells - 1);
  const int height = random.uniform(1, cells - 1);
  const int x = random.uniform(0, cells - width + 1);
  const int y = random.uniform(0, cells - height + 1);
  return {random.uniform(0, kChannels), {x, y, width, height}, 0};
}

/// The tree for a feature whose sums were just read. Returns how far the two kinds overlap in it.
float fit_tree(const CascadeModel::Node& feature, const Windows& target, const Windows& background,
               const std::vector<float>& weights, CascadeModel::Tree& tree) {
  const Moments own(target.sums);
  const Moments others(background.sums);
  // The target will look a little different, the more so where the scene varies much.
  const float area = static_cast<float>(feature.cells.area());
  const float slack = area * (feature.channel == kFirstColourChannel ? 5 : 0.5F);
  const float deviation = std::sqrt(own.variance + 0.02F * others.variance + slack * slack);
  std::array<float, 3> cuts{};
  Shares shares = kTargetShares;
  const float side = others.mean < own.mean ? -1 : 1;
  for (int i = 0; i < 3; ++i) cuts[i] = std::ceil(own.mean + side * kCuts[i] * deviation);
  if (side < 0) {
    std::ranges::reverse(cuts);
    std::ranges::reverse(shares);
  }

  float low = 0;
  float middle = 0;
  float high = 0;
#pragma omp simd reduction(+ : low, middle, high)
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const float weight = weights[i];
    const float sum = background.sums[i];
    low += sum >= cuts[0] ? weight : 0;
    middle += sum >= cuts[1] ? weight : 0;
    high += sum >= cuts[2] ? weight : 0;
  }
  const Shares taken{1 - low, low - middle, middle - high, high};
  tree.nodes = {feature, feature, feature};
  tree.nodes[0].threshold = cuts[1];
  tree.nodes[1].threshold = cuts[0];
  tree.nodes[2].threshold = cuts[2];
  float overlap = 0;
  for (int range = 0; range < 4; ++range) {
    const float share = std::max(taken[range], 0.0F);
    tree.leaves[range] = kShrinkage * std::log((shares[range] + 0.02F) / (share + 0.02F));
    overlap += std::sqrt(shares[range] * share);
  }
  return overlap;
}

/// The score that `count` of the windows exceed, or all but the lowest.
float score_below(std::vector<float> scores, std::size_t count) {
  const auto at = scores.begin() + static_cast<std::ptrdiff_t>(std::min(count, scores.size() - 1));
  std::nth_element(scores.begin(), at, scores.end(), std::greater());
  return *at;
}

}  // namespace

CascadeModel train_cascade(const Examples& examples) {
  const auto channels = plane_of<const int>(examples.channels);
  Windows target(examples.target, channels);
  Windows background(examples.background, channels);
  std::vector<CascadeModel::Tree> trees(kTrees);
  std::vector<float> weights;
  cv::RNG random(1);
  for (int round = 0; round < kTrees; ++round) {
    const float highest = std::ranges::max(background.scores);
    weights.clear();
    float total = 0;
    for (const float score : background.scores) {
      total += weights.emplace_back(std::exp(score - highest));
    }
    for (float& weight : weights) weight /= total;

    CascadeModel::Tree& tree = trees[round];
    float least = std::numeric_limits<float>::infinity();
    for (int i = 0; i < kFeaturesTried; ++i) {
      const CascadeModel::Node feature = random_feature(examples.cells, random);
      target.read(feature, channels);
      background.read(feature, channels);
      CascadeModel::Tree tried;
      const float overlap = fit_tree(feature, target, background, weights, tried);
      if (overlap >= least) continue;
      least = overlap;
      tree = tried;
    }
    target.add(tree, channels);
    background.add(tree, channels);

    // Rejections follow the background's scores, which bounds the work of a scan. They come early
    // only as far as the target is safe.
    const float passing = std::max(std::pow(0.88F, static_cast<float>(round)), 0.05F);
    const auto survivors = static_cast<std::size_t>(passing * examples.background.size());
    tree.rejection = score_below(background.scores, survivors);
    if (round < kTrees - 1) {
      tree.rejection = std::min(tree.rejection, std::ranges::min(target.scores) - 1);
    }
    background.prune(std::min(tree.rejection, score_below(background.scores, 100)) - 1e-3F);
  }
  // A window must end above 0.
  const float bias = trees.back().rejection;
  for (float& leaf : trees.front().leaves) leaf -= bias;
  for (CascadeModel::Tree& tree : trees) tree.rejection -= bias;
  const int side = examples.cells * kCellSide;
  return {{side, side}, {{0, std::move(trees)}}};
}

}  // namespace kcf
