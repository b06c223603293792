#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "kcf/mot.hpp"
#include "track/box.hpp"
#include "track/mot/score_scale.hpp"
#include "track/mot/thresholds.hpp"

namespace kcf::mot {

constexpr int kUnmatched = -1;

/// What a detection's score allows.
enum class Strength {
  weak,      ///< It may continue a track.
  doubtful,  ///< It may also start one, which has to be seen again before it is reported.
  confident  ///< It starts a track at once.
};

/// A detection that is fit to be tracked.
struct Measurement {
  Pose box;
  float score;
  int class_id;
  int index;  ///< In its input's list.
  float probability = 1;
  Strength strength = Strength::confident;
  bool crowded = false;  ///< Whether it shares much of its box with another.
  bool merged = false;   ///< Whether it also covers a track that the detector has missed.
  int track = kUnmatched;
};

/// One frame's measurements, with a grid that finds those near a place.
class Detections {
 public:
  /// Leaves out those that are unfit, that score too little or that repeat another. Returns how
  /// many were unfit. Without a `frame`, a box may lie anywhere.
  int assign(std::span<const Detection> found, std::optional<Vec2> frame, const Options& options);

  /// Multiplies the boxes' coordinates.
  void scale(Vec2 factor);

  /// Follows any other change of the boxes.
  void fill_grid();

  void mark_crowded();

  int size() const { return static_cast<int>(all_.size()); }
  Measurement& operator[](int index) { return all_[index]; }
  const Measurement& operator[](int index) const { return all_[index]; }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

  /// Calls `visit(index)` for each whose centre is within `reach` of `centre` along both axes. In a
  /// heap of boxes it gives up after some hundreds, so that the work does not grow as their square.
  template <typename Visit>
  void for_each_near(Vec2 centre, Vec2 reach, const Visit& visit) const {
    if (all_.empty()) return;
    const cv::Point first = cell_of(centre - reach);
    const cv::Point last = cell_of(centre + reach);
    int left = kMostVisits;
    for (int row = first.y * cells_.width; row <= last.y * cells_.width; row += cells_.width) {
      for (int cell = row + first.x; cell <= row + last.x; ++cell) {
        for (int at = newest_[cell]; at != kUnmatched; at = links_[at].next) {
          const Vec2 away = links_[at].centre - centre;
          if (std::abs(away.x) > reach.x || std::abs(away.y) > reach.y) continue;
          visit(at);
          if (--left == 0) return;
        }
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

  /// Once they are matched: what the measurements on top of one leave of its
  /// strength. Those count that are stronger, or that continue a track which `is_known`.
  Strength standing(int index, const std::function<bool(int)>& is_known) const;

  /// Whether it is not confident and lies on a surer one of its class. It may then be a part of
  /// that object, or a group with it.
  bool is_nested(int index) const;

  /// Once they are matched: the track of another measurement with much the same box, if any.
  int doubled_track(int index) const;

  /// All that lasts from frame to frame.
  ScoreScale& score_scale() { return scale_; }
  const ScoreScale& score_scale() const { return scale_; }

 private:
  static constexpr int kMostVisits = 256;

  /// The measurements of a cell are a list, from the newest.
  struct Link {
    Vec2 centre;
    int next;
  };

  void lay_out_grid();
  void link(int index);
  void drop_repeats();
  bool are_alike(const Measurement& a, const Measurement& b) const {
    return across_classes_ || a.class_id == b.class_id;
  }

  cv::Point cell_of(Vec2 point) const {
    const Vec2 at = (point - corner_) * cells_per_pixel_;
    const auto within = [](float value, int cells) {
      return value > 0 ? static_cast<int>(std::min(value, static_cast<float>(cells - 1))) : 0;
    };
    return {within(at.x, cells_.width), within(at.y, cells_.height)};
  }

  ScoreScale scale_;
  bool across_classes_ = false;
  std::vector<Measurement> all_;
  Vec2 corner_{0, 0};
  float cells_per_pixel_ = 1;
  cv::Size cells_;
  std::vector<int> newest_;  ///< Of each cell.
  std::vector<Link> links_;  ///< Beside the measurements.
};

}  // namespace kcf::mot
