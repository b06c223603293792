// OTB's success and precision.

#include <cmath>
#include <limits>
#include <numeric>

#include "core/text.hpp"
#include "datasets/score.hpp"

namespace kcf {
namespace {

double centre_error(const cv::Rect2d& a, const Label& b) {
  if (!b) return std::numeric_limits<double>::infinity();
  return std::hypot(a.x - b->x + (a.width - b->width) / 2, a.y - b->y + (a.height - b->height) / 2);
}

void divide(Score& sum, std::size_t count) {
  if (count == 0) return;
  for (double& value : sum.success) value /= count;
  for (double& value : sum.within) value /= count;
}

}  // namespace

double Score::auc() const {
  return std::accumulate(success.begin(), success.end(), 0.0) / success.size();
}

Score score(const std::vector<Label>& labels, const std::vector<Label>& boxes) {
  require(labels.size() == boxes.size(), boxes.size(), " results for ", labels.size(),
          " labelled frames");
  Score sum;
  std::size_t frames = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Label& label = labels[i];
    if (!label) continue;
    const Label& box = i == 0 ? label : boxes[i];
    const double shared = io::overlap(label, box);
    const double error = centre_error(*label, box);
    for (std::size_t k = 0; k < sum.success.size(); ++k) sum.success[k] += shared > k / 20.0;
    for (std::size_t k = 0; k < sum.within.size(); ++k) sum.within[k] += error <= k;
    ++frames;
  }
  divide(sum, frames);
  return sum;
}

Score mean(const std::vector<Score>& scores) {
  Score sum;
  for (const Score& one : scores) {
    for (std::size_t k = 0; k < sum.success.size(); ++k) sum.success[k] += one.success[k];
    for (std::size_t k = 0; k < sum.within.size(); ++k) sum.within[k] += one.within[k];
  }
  divide(sum, scores.size());
  return sum;
}

}  // namespace kcf
