#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "kcf/mot.hpp"
#include "track/box.hpp"

namespace kcf {
class Archive;
}

namespace kcf::mot {

constexpr int kUnmatched = -1;

/// What a detection's score allows.
enum class Strength {
  noise,     ///< Nothing.
  weak,      ///< It may continue a track.
  doubtful,  ///< It may also start one, which has to be seen again before it is reported.
  confident  ///< It is matched first, and starts a track at once.
};

/// Judges the scores of one detector, whatever their scale.
class ScoreScale {
 public:
  void see(float score);

  /// For a score that it has seen. `start_score` is the user's.
  Strength strength(float score, std::optional<float> start_score) const;

  void transfer(const Archive& archive);

 private:
  float probability(float score) const;

  std::int64_t seen_ = 0;
  std::int64_t zeros_ = 0;
  std::int64_t negative_ = 0;
  std::int64_t above_one_ = 0;
  float highest_ = -INFINITY;
};

/// A detection that is fit to be tracked.
struct Measurement {
  Pose box;
  float score;
  int class_id;
  int index;  ///< In its input's list.
  Strength strength;
  bool crowded = false;  ///< Whether it shares much of its box with another.
  bool merged = false;   ///< Whether it also covers a track that the detector has missed.
  int track = kUnmatched;
};

/// One frame's measurements, with a grid that finds those near a place.
class Detections {
 public:
  /// Returns how many of `found` were not fit.
  int assign(std::span<const Detection> found, Vec2 frame, std::optional<float> start_score);

  int size() const { return static_cast<int>(all_.size()); }
  Measurement& operator[](int index) { return all_[index]; }
  const Measurement& operator[](int index) const { return all_[index]; }

  /// Calls `visit(index)` for each whose centre is within `reach` of `centre` along both axes.
  template <typename Visit>
  void for_each_near(Vec2 centre, Vec2 reach, const Visit& visit) const {
    if (all_.empty()) return;
    const cv::Point first = cell_of(centre - reach);
    const cv::Point last = cell_of(centre + reach);
    for (int row = first.y * cells_.width; row <= last.y * cells_.width; row += cells_.width) {
      for (int at = starts_[row + first.x]; at < starts_[row + last.x + 1]; ++at) {
        const Vec2 away = all_[by_cell_[at]].box.centre - centre;
        if (std::abs(away.x) <= reach.x && std::abs(away.y) <= reach.y) visit(by_cell_[at]);
      }
    }
  }

  /// Calls `visit(index, share)` with the share of `box` that each measurement near it covers.
  template <typename Visit>
  void for_each_cover(const Pose& box, const Visit& visit) const {
    for_each_near(box.centre, box.size * 1.5F, [&](int index) {
      visit(index, (box_of(box) & box_of(all_[index].box)).area() / (box.size.x * box.size.y));
    });
  }

  /// The largest such share among those that are not weak, and not number `except`.
  float covered(const Pose& box, int except = kUnmatched) const;

  /// All that lasts from frame to frame.
  ScoreScale& score_scale() { return scale_; }

 private:
  void fill_grid(Vec2 frame);

  cv::Point cell_of(Vec2 point) const {
    return {static_cast<int>(clamped(point.x / cell_side_, 0, cells_.width - 1)),
            static_cast<int>(clamped(point.y / cell_side_, 0, cells_.height - 1))};
  }

  ScoreScale scale_;
  std::vector<Measurement> all_;
  float cell_side_ = 1;
  cv::Size cells_;
  std::vector<int> by_cell_;
  std::vector<int> starts_;  ///< Where each cell begins in `by_cell_`.
};

}  // namespace kcf::mot
