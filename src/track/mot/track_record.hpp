#pragma once

#include <cstdint>
#include <optional>

#include "track/mot/scene.hpp"
#include "track/target.hpp"

namespace kcf::mot {

enum class Life {
  tentative,  ///< It has no id yet, and ends at its first miss.
  tracked,    ///< It is reported.
  shadow,     ///< Its filter runs, but is not sure of it.
  lost        ///< It coasts without a filter, and only a detection brings it back.
};

/// What multiplies the variance of a detection that may be of a partly hidden object, or of two.
float doubt_of(const Measurement& detection, float usual_probability);

/// The class that most of an object's detections have named, by a count of the two leading ones.
struct ClassVotes {
  void add(int class_id, float weight);

  int leader = 0;
  int rival = 0;
  float lead = 0;       ///< The leader's votes,
  float challenge = 0;  ///< and the rival's.
};

/// How a box changed in a frame, or in several.
struct Step {
  static Step between(const Pose& from, const Pose& to) {
    return {to.centre - from.centre, to.size / from.size};
  }

  Step operator+(const Step& other) const { return {shift + other.shift, growth * other.growth}; }
  Pose ahead(const Pose& box) const { return {box.centre + shift, box.size * growth, 0}; }
  Pose back(const Pose& box) const { return {box.centre - shift, box.size / growth, 0}; }

  Vec2 shift{0, 0};
  Vec2 growth{1, 1};
};

void transfer(const Archive& archive, Step& step);

/// One object, from its first detection until it is forgotten. Its filter is the `Target`, and has
/// a box of its own, which need not be the one that a detector would draw.
struct TrackRecord : Target {
  TrackRecord() = default;
  TrackRecord(const Measurement& first, const Noise& noise);

  /// For frames of another size, or with a mean interval that is so much longer.
  void rescale(std::optional<Vec2> frame_size, float interval);

  /// Moves on by so many frames.
  void predict(float frames, const Noise& noise);

  /// Puts the filter's window where it should be if the picture moves as expected.
  void aim(const Similarity& expected);

  /// Moves with the picture, and takes what the filter has found, if it has searched.
  void observe(const Similarity& camera, const Similarity& expected);

  /// `motion` with the uncertainty that the filter has gathered since the last detection.
  MotionModel guided(const Noise& noise) const;

  /// End a frame with a detection, and without.
  void correct(const Measurement& detection, NoiseLearner& noises, bool smooth);
  void go_on(float frames);

  /// Frees the filter. The track then coasts from its last detection.
  void lose();

  /// Prepares its job for the engine's `start` on the track's box.
  void restart_filter(Engine& engine);

  bool has_id() const { return life != Life::tentative; }

  /// In radians since its first detection.
  float turned() const { return std::remainder(earlier_turn + job.state.pose.angle, 2 * kPi); }

  MotionModel motion;    ///< Fed by the filter and by the detector.
  MotionModel coasting;  ///< As it was at the last detection, and only predicted since.
  Axes anchor{};         ///< The variances of its box at that detection.
  InnovationMemory innovations;
  std::unique_ptr<Look> look;  ///< Null until it was detected in a frame with pixels.
  std::vector<Step> steps;     ///< Of its last `max_delay` frames, the newest last.

  /// From the filter's box to the track's: the offset in the filter's sides, and the sizes' ratio.
  Vec2 offset{0, 0};
  Vec2 ratio{1, 1};
  float earlier_turn = 0;  ///< What the filters before this one have turned by.

  Life life = Life::tentative;
  bool off_target = false;  ///< Whether the filter had slid off the object at the last detection.
  bool confident = false;   ///< Whether any of its detections was, and stood alone.
  bool before_cut = false;  ///< Whether its last detection was in another scene.
  std::int64_t serial = 0;  ///< Tells it from its source's other tracks, with an id or without.
  std::int64_t age = 0;
  std::int64_t hits = 1;
  std::int64_t misses = 0;  ///< The detector's runs in a row without it.
  float frames_undetected = 0;
  float frames_hidden = 0;
  ClassVotes classes;
  float score = 0;
  float probability = 1;  ///< Of its last few detections.

  // The frame that is under way.
  Pose before{};  ///< Its box in the last one.
  bool searched = false;
  std::optional<Pose> found;  ///< The track's box by its filter, if that is sure of it.
  Step since_detector;        ///< Of `motion`, since the frame that the detector saw.
  Step coasted_since_detector;
  int measurement = kUnmatched;

 private:
  void place_filter(const Pose& box);
};

}  // namespace kcf::mot
