#pragma once

#include <opencv2/core/types.hpp>
#include <vector>

#include "kcf/soft_cascade.hpp"

namespace kcf {

/// Square windows of `cells` in one image's integral channels, each given by its first cell.
struct Examples {
  View channels;
  int cells = 0;
  std::vector<cv::Point> target;
  std::vector<cv::Point> background;
};

/// Boosts a small soft cascade that passes the target's windows and few of the background's. Both
/// kinds must have examples. The same examples give the same cascade.
CascadeModel train_cascade(const Examples& examples);

}  // namespace kcf
