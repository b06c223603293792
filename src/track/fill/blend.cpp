#include "track/fill/blend.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/overlap.hpp"

namespace kcf::filling {
namespace {

// benchmarks/apps/fill.py measures these.

/// The variance that a run gains in a frame of full confidence. Doubt adds up to 1.
constexpr double kLeastDrift = 0.01;

/// A run that misses the keyframe opposite has its weight divided by e to this power.
constexpr double kMissPenalty = 4;

/// One that overlaps it by this much has stayed on the object, and this share of its error is taken
/// out along the way.
constexpr double kArrived = 0.2;
constexpr double kCorrection = 0.5;

/// Runs that arrive from both ends and meet in every frame have seen the object all the way. As the
/// least of those overlaps rises between these, the most that the straight path gets falls to 0.
constexpr double kUnconfirmed = 0.6;
constexpr double kConfirmed = 0.85;

/// What speaks for the straight path against the runs in a frame, or the weights of that.
struct LineTerms {
  double bias;
  double arrival;       ///< The runs' overlap with the keyframes opposite.
  double confidence;    ///< The runs'.
  double covered;       ///< By another object.
  double ever_covered;  ///< The mean of that over the gap.
  double bend;
  double meeting;  ///< The overlap of the forward runs with the backward ones.
  double support;  ///< The straight path's mean overlap with the nearest run.
};

constexpr LineTerms kCentreWeights{-1.1, -4.5, -6.1, 1.1, 5.3, -3.1, -4.0, 6.9};
constexpr LineTerms kSizeWeights{-3.0, 0.3, -0.6, 1.0, 2.3, -1.8, -1.1, 0.9};

/// The straight path's share of a box, by a logistic model.
double line_share(const LineTerms& weights, const LineTerms& terms) {
  using Vector = std::array<double, sizeof(LineTerms) / sizeof(double)>;
  const auto factors = std::bit_cast<Vector>(weights);
  const auto values = std::bit_cast<Vector>(terms);
  return 1 /
         (1 + std::exp(-std::inner_product(factors.begin(), factors.end(), values.begin(), 0.0)));
}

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
  double arrival = 0;
  bool backward = false;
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
  const Point error = goal && arrival > kArrived ? point_of(*goal) - votes.back().point : Point();
  for (std::size_t i = 0; i < votes.size(); ++i) {
    votes[i].point += error * (kCorrection * variances[i] / variance);
    votes[i].weight *= std::exp(-kMissPenalty * (1 - arrival));
    votes[i].arrival = arrival;
    votes[i].backward = run.backward;
  }
  return votes;
}

/// What all runs say about one frame.
struct Consensus {
  Point point;
  double confidence = 0;
  double arrival = 0;
  double meeting = 0.5;  ///< As in `LineTerms`. It stays so unless both directions have a say.

  /// The least of `meeting` and each direction's arrival, or 0 with only one direction.
  double confirmation = 0;
};

/// The weighted mean of the votes, in which those that the others agree with count for more. Its
/// confidence is theirs, times their agreement.
Consensus consensus(const std::vector<Vote>& votes) {
  Consensus mean;
  std::array<Point, 2> points;  // By direction.
  std::array<double, 2> weights{};
  std::array<double, 2> arrivals{};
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
    points[vote.backward ? 1 : 0] += vote.point * weight;
    weights[vote.backward ? 1 : 0] += weight;
    mean.confidence += vote.confidence * weight;
    arrivals[vote.backward ? 1 : 0] += vote.arrival * weight;
    agreement += plain_support * weight;
  }
  const double total = weights[0] + weights[1];
  mean.point = (points[0] + points[1]) / total;
  mean.confidence *= agreement / (total * total);
  mean.arrival = (arrivals[0] + arrivals[1]) / total;
  if (weights[0] > 0 && weights[1] > 0) {
    mean.meeting = overlap(box_of(points[0] / weights[0]), box_of(points[1] / weights[1]));
    mean.confirmation =
        std::min({mean.meeting, arrivals[0] / weights[0], arrivals[1] / weights[1]});
  }
  return mean;
}

/// The runs' box after the straight path has had its share, up to `most`. Boxes that do not
/// touch are not averaged.
Point with_line(const Point& tracked, const cv::Rect2d& line, const LineTerms& terms, double most) {
  double share = std::min(line_share(kCentreWeights, terms), most);
  const double size_share = std::min(line_share(kSizeWeights, terms), most);
  if (overlap(box_of(tracked), line) == 0) share = std::round(share);
  const Point way = point_of(line) - tracked;
  return tracked + (way - size_of(way)) * share + size_of(way) * size_share;
}

}  // namespace

std::vector<Estimate> blend(const Keyframe& keyframe, const std::vector<Run>& runs,
                            const StraightPath& path) {
  const std::size_t gap = keyframe.gap();
  std::vector<std::vector<Vote>> by_run;
  for (const Run& run : runs) {
    const bool arrives = keyframe.next && run.results.size() > gap;
    by_run.push_back(votes_of(run, !arrives       ? std::nullopt
                                   : run.backward ? keyframe.box
                                                  : keyframe.next));
  }
  const bool has_line = !path.boxes.empty();
  double support = 0;
  double ever_covered = 0;
  double confirmation = 1;
  std::vector<Consensus> means;
  std::vector<Vote> votes;
  for (std::size_t i = 0; i < gap; ++i) {
    votes.clear();
    for (std::size_t r = 0; r < runs.size(); ++r) {
      const std::size_t step = runs[r].backward ? gap - 1 - i : i;
      if (step < by_run[r].size()) votes.push_back(by_run[r][step]);
    }
    // No run starts on a box outside the frame.
    means.push_back(votes.empty() ? Consensus{point_of(has_line ? path.boxes[i] : keyframe.box)}
                                  : consensus(votes));
    if (!has_line) continue;
    confirmation = std::min(confirmation, means.back().confirmation);
    double nearest = 0;
    for (const Vote& vote : votes)
      nearest = std::max(nearest, overlap(box_of(vote.point), path.boxes[i]));
    support += nearest / static_cast<double>(gap);
    ever_covered += path.covered[i] / static_cast<double>(gap);
  }
  const double most =
      std::clamp((kConfirmed - confirmation) / (kConfirmed - kUnconfirmed), 0.0, 1.0);
  std::vector<Estimate> estimates;
  for (std::size_t i = 0; i < gap; ++i) {
    const Consensus& mean = means[i];
    Estimate& estimate = estimates.emplace_back(Estimate{box_of(mean.point), mean.confidence});
    if (!has_line) continue;
    const LineTerms terms{1,         mean.arrival, mean.confidence, path.covered[i], ever_covered,
                          path.bend, mean.meeting, support};
    estimate.box = box_of(with_line(mean.point, path.boxes[i], terms, most));
    // The runs vouch only for their own box.
    estimate.confidence *= overlap(estimate.box, box_of(mean.point));
  }
  return estimates;
}

}  // namespace kcf::filling
