#include "track/fill/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/overlap.hpp"

namespace kcf::filling {
namespace {

// benchmarks/apps/fill.py measures these.

/// The variance that a run gains in a frame of full confidence. Doubt adds up to 1.
constexpr double kLeastDrift = 0.01;

/// A run that misses the keyframe opposite has its weight divided by e to this power.
constexpr double kMissPenalty = 4;

/// One that overlaps it by this much has stayed on the object, and this share of its error in size
/// is taken out along the way.
constexpr double kArrived = 0.2;
constexpr double kSizeCorrection = 0.5;

/// The share of a size that is interpolated between the keyframes.
constexpr double kInterpolatedSize = 0.2;

/// A box as its centre and the logarithms of its sides, in which boxes are averaged.
using Point = cv::Vec4d;

Point point_of(const cv::Rect2d& box) {
  return {box.x + box.width / 2, box.y + box.height / 2, std::log(box.width), std::log(box.height)};
}

cv::Rect2d box_of(const Point& point) {
  const cv::Size2d size(std::exp(point[2]), std::exp(point[3]));
  return {{point[0] - size.width / 2, point[1] - size.height / 2}, size};
}

Point size_of(const Point& point) { return {0, 0, point[2], point[3]}; }

/// Labels are upright, so a turned box gives the bounds of the ellipse in it.
Point upright(const Result& result) {
  const double turn = result.angle * std::numbers::pi / 180;
  const cv::Size2d size = result.box.size();
  Point point = point_of(result.box);
  point[2] = std::log(std::hypot(size.width * std::cos(turn), size.height * std::sin(turn)));
  point[3] = std::log(std::hypot(size.width * std::sin(turn), size.height * std::cos(turn)));
  return point;
}

/// What one run says about one frame.
struct Vote {
  Point point;
  double weight;
  double confidence;
};

/// A vote for each of a run's results. `goal` is the keyframe that it ends on, if any.
std::vector<Vote> votes_of(const Run& run, const std::optional<cv::Rect2d>& goal) {
  std::vector<Vote> votes;
  std::vector<double> variances;
  double variance = 0;
  for (const Result& result : run.results) {
    const double confidence = std::max<double>(result.confidence, 1e-3);
    variances.push_back(variance += kLeastDrift + 1 - confidence);
    votes.push_back({upright(result), std::sqrt(confidence / variance), confidence});
  }
  // A run that nothing checks counts as one that has half arrived.
  const double arrival = goal ? overlap(box_of(votes.back().point), *goal) : 0.5;
  const Point error =
      goal && arrival > kArrived ? size_of(point_of(*goal) - votes.back().point) : Point();
  for (std::size_t i = 0; i < votes.size(); ++i) {
    votes[i].point += error * (kSizeCorrection * variances[i] / variance);
    votes[i].weight *= std::exp(-kMissPenalty * (1 - arrival));
  }
  return votes;
}

/// The weighted mean of the votes, in which those that the others agree with count for more. Its
/// confidence is theirs, times their agreement.
Vote consensus(const std::vector<Vote>& votes) {
  Vote mean{{}, 0, 0};
  double agreement = 0;
  for (const Vote& vote : votes) {
    double support = 0;
    double plain_support = 0;
    for (const Vote& other : votes) {
      const double shared = overlap(box_of(vote.point), box_of(other.point));
      support += other.weight * shared;
      plain_support += shared / static_cast<double>(votes.size());
    }
    const double weight = std::max(vote.weight * support * support, 1e-100);
    mean.point += vote.point * weight;
    mean.confidence += vote.confidence * weight;
    agreement += plain_support * weight;
    mean.weight += weight;
  }
  return {mean.point / mean.weight, mean.weight,
          mean.confidence * agreement / (mean.weight * mean.weight)};
}

}  // namespace

std::vector<Estimate> blend(const Keyframe& keyframe, const std::vector<Run>& runs) {
  const std::size_t gap = keyframe.gap();
  std::vector<std::vector<Vote>> by_run;
  for (const Run& run : runs) {
    const bool arrives = keyframe.next && run.results.size() > gap;
    by_run.push_back(votes_of(run, !arrives       ? std::nullopt
                                   : run.backward ? keyframe.box
                                                  : keyframe.next));
  }
  const Point first = point_of(keyframe.box);
  const Point last = point_of(keyframe.next.value_or(keyframe.box));
  std::vector<Estimate> estimates;
  std::vector<Vote> votes;
  for (std::size_t i = 0; i < gap; ++i) {
    votes.clear();
    for (std::size_t r = 0; r < runs.size(); ++r) {
      const std::size_t step = runs[r].backward ? gap - 1 - i : i;
      if (step < by_run[r].size()) votes.push_back(by_run[r][step]);
    }
    const Point line = first + (last - first) * (static_cast<double>(i + 1) / (gap + 1));
    // No run starts on a box outside the frame.
    Vote mean = votes.empty() ? Vote{line, 0, 0} : consensus(votes);
    if (keyframe.next) mean.point += size_of(line - mean.point) * kInterpolatedSize;
    estimates.push_back({box_of(mean.point), mean.confidence});
  }
  return estimates;
}

}  // namespace kcf::filling
