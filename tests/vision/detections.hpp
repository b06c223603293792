#pragma once

#include <array>
#include <opencv2/core.hpp>
#include <ostream>
#include <vector>

#include "kcf/soft_cascade.hpp"

namespace kcf {

inline bool operator==(const Detection& a, const Detection& b) {
  return a.box == b.box && a.score == b.score;
}

inline std::ostream& operator<<(std::ostream& out, const Detection& detection) {
  return out << detection.box << " scoring " << detection.score;
}

namespace test {

/// Two octaves of trees that each split a `texture` about evenly, and reject windows gradually.
inline CascadeModel random_model(int trees) {
  cv::RNG random(trees);
  CascadeModel model{{16, 24}, {{0, {}}, {1, {}}}};
  for (auto& [scale, forest] : model.octaves) {
    const cv::Size cells(4 << scale, 6 << scale);
    for (int i = 0; i < trees; ++i) {
      CascadeModel::Tree& tree = forest.emplace_back();
      for (CascadeModel::Node& node : tree.nodes) {
        constexpr std::array kTypical{1.5F, 1.5F, 1.5F, 1.5F, 1.5F, 1.5F, 9.F, 140.F, 97.F, 137.F};
        const cv::Point corner(random(cells.width), random(cells.height));
        const cv::Size size(1 + random(cells.width - corner.x),
                            1 + random(cells.height - corner.y));
        node = {static_cast<int>(random(CascadeModel::kChannels)), {corner, size}, 0};
        node.threshold = kTypical[node.channel] * size.area() * random.uniform(0.9F, 1.1F);
      }
      for (float& leaf : tree.leaves) leaf = random.uniform(-0.9F, 1.F);
      tree.rejection = -3 + 0.03F * i;
    }
  }
  return model;
}

}  // namespace test
}  // namespace kcf
