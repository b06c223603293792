#pragma once

#include <deque>

#include "track/mot/track_record.hpp"

namespace kcf::mot {

/// One of the frames that are looked at with hindsight.
struct Shot {
  Frame frame;
  std::shared_ptr<const void> keep;
  bool detector_ran;
  bool cut;           ///< Since the shot before,
  float frames;       ///< and so are
  Similarity camera;  ///< these.
};

/// The last frames of a source, by their numbers.
struct Shots {
  const Shot& operator[](std::int64_t number) const { return all[number - first]; }
  std::int64_t end() const { return first + std::ssize(all); }

  std::int64_t first = 0;
  std::deque<Shot> all;
};

/// What is known of one track in one frame.
struct Waypoint {
  /// How a filter saw the box change since the frame before.
  struct Odometry {
    Step step;
    float peak;
  };

  Track track;  ///< As it was reported then.
  Pose box;     ///< The best guess.
  std::optional<Pose> detected{};
  float doubt = 1;  ///< Multiplies that detection's variance.
  std::optional<Odometry> forwards{};
  std::optional<Odometry> backwards{};
  bool seen = false;  ///< Whether a filter or its motion vouches for it.
};

/// One track through the frames that are looked at with hindsight.
struct Path {
  Waypoint& operator[](std::int64_t frame) { return points[frame - first]; }
  const Waypoint& operator[](std::int64_t frame) const { return points[frame - first]; }
  std::int64_t end() const { return first + std::ssize(points); }

  /// Sets the boxes to those that best fit all detections, the filters' steps and a
  /// steady motion, by least squares.
  void smooth(const Shots& shots, const Noise& noise);

  std::int64_t first = 0;
  std::deque<Waypoint> points;

  std::int64_t first_detected = 0;
  std::int64_t last_detected = 0;
  std::int64_t hits = 0;
  bool confirmed = false;  ///< Whether its track has earned an id.
  bool ended = false;      ///< Whether its track is forgotten.
  float agility = 1;
  std::optional<TargetId> id;
  std::int64_t born = 0;  ///< The first frame in which it was reported.
};

}  // namespace kcf::mot
