#include "track/mot/path.hpp"

namespace kcf::mot {
namespace {

/// The variance of one of two filters' steps at a good peak, over the drift that was learnt. It
/// grows as the peak falls, and as the steps fail to lead from one detection to the next.
constexpr float kStepNoise = 2;
constexpr float kClosureCost = 5;

/// Least squares in which each term has neighbouring unknowns, by Cholesky's method on a band.
class BandedFit {
 public:
  explicit BandedFit(std::size_t unknowns) : rows_(unknowns + 2, {1e-12, 0, 0, 0}) {}

  /// Asks that the unknowns from `first` on, times `factors`, add up to `sum`.
  void add(std::size_t first, const std::array<double, 3>& factors, double sum, double variance) {
    const double weight = 1 / std::max(variance, 1e-12);
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t j = i; j < 3; ++j)
        rows_[first + i][j - i] += weight * factors[i] * factors[j];
      rows_[first + i][3] += weight * factors[i] * sum;
    }
  }

  void solve() {
    for (std::size_t i = 0; i + 2 < rows_.size(); ++i) {
      for (std::size_t j = 1; j < 3; ++j) {
        const double factor = rows_[i][j] / rows_[i][0];
        for (std::size_t k = j; k < 3; ++k) rows_[i + j][k - j] -= factor * rows_[i][k];
        rows_[i + j][3] -= factor * rows_[i][3];
      }
    }
    for (std::size_t i = rows_.size() - 2; i-- > 0;) {
      std::array<double, 4>& row = rows_[i];
      row[3] = (row[3] - row[1] * rows_[i + 1][3] - row[2] * rows_[i + 2][3]) / row[0];
    }
  }

  double operator[](std::size_t unknown) const { return rows_[unknown][3]; }

 private:
  std::vector<std::array<double, 4>> rows_;  ///< The band from the diagonal on, and the right side.
};

/// Sides count by their logarithms.
float along(int axis, Vec2 centre, Vec2 size) {
  return axis < 2 ? (axis == 0 ? centre.x : centre.y) : std::log(axis == 2 ? size.x : size.y);
}

using Direction = std::optional<Waypoint::Odometry> Waypoint::*;

/// For each waypoint, by how many box sides its filter's steps miss the way between the detections
/// around it, times the share of that way which the filter has behind it. Squared.
std::vector<float> misclosures(const std::deque<Waypoint>& points, Direction direction) {
  std::vector<float> errors(points.size());
  std::optional<std::size_t> from;
  for (std::size_t to = 0; to < points.size(); ++to) {
    if (!points[to].detected) continue;
    const std::size_t start = std::exchange(from, to).value_or(to);
    Vec2 left = points[to].box.centre - points[start].box.centre;
    bool whole = true;
    for (std::size_t i = start + 1; i <= to; ++i) {
      const std::optional<Waypoint::Odometry>& seen = points[i].*direction;
      whole &= seen.has_value();
      if (seen) left = left - seen->step.shift;
    }
    const float error = whole ? length_of(left / points[to].box.size) : 0.5F;
    for (std::size_t i = start + 1; i <= to; ++i) {
      const std::size_t behind = direction == &Waypoint::forwards ? i - start : to + 1 - i;
      errors[i] = squared(error * static_cast<float>(behind) / static_cast<float>(to - start));
    }
  }
  return errors;
}

}  // namespace

void Path::smooth(const Shots& shots, const Noise& noise) {
  const std::size_t count = points.size();
  const std::array<Direction, 2> directions{&Waypoint::forwards, &Waypoint::backwards};
  const std::array errors{misclosures(points, directions[0]), misclosures(points, directions[1])};
  std::vector<Axes> fitted(count);
  for (int axis = 0; axis < 4; ++axis) {
    BandedFit fit(2 * count);  // a value and a velocity for each frame
    for (std::size_t i = 0; i < count; ++i) {
      const Waypoint& point = points[i];
      const Pose& box = point.box;
      const float unit = axis < 2 ? squared(along(axis, box.size, {})) : 1;
      // Without a detection, a faint pull to the guess keeps the fit determined.
      const Pose& pull = point.detected.value_or(box);
      fit.add(2 * i, {1, 0, 0}, along(axis, pull.centre, pull.size),
              unit * (point.detected ? noise.detector[axis] * point.doubt : 1e3F));
      fit.add(2 * i + 1, {1, 0, 0}, 0, unit * noise.first_speed[axis] * 100);
      const Shot& shot = shots[first + static_cast<std::int64_t>(i)];
      if (i == 0 || shot.cut) continue;
      const float lively = unit * agility * shot.frames;
      const Vec2 camera = shot.camera.at(points[i - 1].box.centre);
      fit.add(2 * i - 2, {-1, -shot.frames, 1},
              along(axis, camera, Vec2{1, 1} * shot.camera.scale()),
              lively * noise.wander[axis] * 2);
      fit.add(2 * i - 1, {-1, 0, 1}, 0, lively * noise.acceleration[axis]);
      for (std::size_t way = 0; way < directions.size(); ++way) {
        const std::optional<Waypoint::Odometry>& seen = point.*directions[way];
        if (!seen) continue;
        fit.add(2 * i - 2, {-1, 0, 1}, along(axis, seen->step.shift, seen->step.growth),
                unit * (noise.drift[axis] * kStepNoise *
                            std::exp(3 * clamped(0.7F - seen->peak, 0, 1)) +
                        kClosureCost * errors[way][i] * errors[way][i]));
      }
    }
    fit.solve();
    for (std::size_t i = 0; i < count; ++i) {
      const auto value = static_cast<float>(fit[2 * i]);
      fitted[i][axis] = axis < 2 ? value : clamped(std::exp(value), kMinBoxSide, kMaxBoxSide);
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto [x, y, width, height] = fitted[i];
    if (std::isfinite(x + y)) points[i].box = {{x, y}, {width, height}, 0};
  }
}

}  // namespace kcf::mot
