#pragma once

#include <cstdint>
#include <optional>

#include "track/mot/detections.hpp"
#include "track/mot/motion_model.hpp"
#include "track/target.hpp"

namespace kcf::mot {

enum class Life {
  tentative,  ///< It has no id yet, and ends at its first miss.
  tracked,    ///< It is reported.
  shadow,     ///< Its filter runs, but is not sure of it.
  lost        ///< It coasts, and only a detection brings it back.
};

/// One object, from its first detection until it is forgotten. Its filter is the `Target`, and has
/// a box of its own, which need not be the one that a detector would draw.
struct TrackRecord : Target {
  explicit TrackRecord(const Measurement& first);

  /// For frames of another size, or with a mean interval that is so much longer.
  void rescale(Vec2 frame_size, float interval);

  /// Moves on by so many frames, and puts the filter's window where it should then be if the
  /// picture shifts as expected.
  void predict(float frames, Vec2 expected_shift);

  /// Moves with the picture, and reads `found` off the filter's search.
  void observe(Vec2 shift, Vec2 expected_shift);

  /// End a frame with a detection, and without.
  void correct(const Measurement& detection, bool smooth);
  void follow_filter(float frames);

  /// Stops the filter. The track then coasts from its last detection.
  void stop_searching();

  /// Prepares its job for the engine's `start` on the track's box.
  void restart_filter(Engine& engine);

  /// Where the filter's box would be centred if the track's were at `centre`.
  Vec2 filter_centre(Vec2 centre) const { return centre - offset * job.state.pose.size; }

  /// The track's box by its filter, or else by its motion.
  Pose best_box() const { return found.value_or(motion.box()); }

  bool has_id() const { return life != Life::tentative; }

  /// Whether its filter runs.
  bool is_searching() const { return model && life != Life::lost; }

  /// Whether it moves by more than half its box in a frame.
  bool is_fast() const { return length_of(coasting.velocity() / coasting.box().size) > 0.5F; }

  /// In radians since its first detection.
  float turned() const { return std::remainder(earlier_turn + job.state.pose.angle, 2 * kPi); }

  MotionModel motion;    ///< Fed by the filter and by the detector.
  MotionModel coasting;  ///< As it was at the last detection, and only predicted since.

  /// From the filter's box to the track's: the offset in the filter's sides, and the sizes' ratio.
  Vec2 offset{0, 0};
  Vec2 ratio{1, 1};
  float earlier_turn = 0;  ///< What the filters before this one have turned by.

  Life life = Life::tentative;
  bool off_target = false;  ///< Whether the filter had slid off the object at the last detection.
  bool confident;           ///< Whether any of its detections was.
  std::int64_t age = 0;
  std::int64_t hits = 1;
  std::int64_t misses = 0;  ///< The detector's runs in a row without it.
  float frames_undetected = 0;
  float frames_hidden = 0;
  int class_id;
  float score;

  // The frame that is under way.
  std::optional<Pose> found;  ///< The track's box by its filter, if that is sure of it.
  int measurement = kUnmatched;

 private:
  void update_by_filter(float noise);
};

}  // namespace kcf::mot
