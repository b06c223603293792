#pragma once

#include <cstdint>
#include <optional>

#include "engine/engine.hpp"

namespace kcf {

/// A count of frames.
using Frames = std::int64_t;

/// The best box of the last search, which the next one looks at again.
struct Lead {
  Pose pose;
  float evidence = 0;  ///< The sum of the odds by which it has beaten what it had to.
};

/// What long-term tracking keeps of a target.
struct LongTermState {
  /// Takes `pose` as true.
  void restart_from(const Pose& pose) {
    trusted.pose = pose;
    end_absence();
  }

  void end_absence() {
    missing = 0;
    searches = 0;
    clutter = 0;
    lead.reset();
  }

  void rescale(Vec2 frame_size) {
    trusted = scaled(trusted, frame_size);
    lead.reset();
  }

  // The target when it was last trusted. Nothing that its filter has learnt since spoils these.
  Engine::OwnedModel model;
  TargetState trusted{};
  float usual_score = 0;  ///< The running mean of its position score.

  /// The highest position score of anything else around the target, over its own. It fades.
  float look_alike = 0;
  Frames looks = 0;
  std::optional<Vec2> look_again;  ///< Where such a thing may be, from the target, in box sides.

  Vec2 shift{0, 0};  ///< Of the picture since the last frame, with `follow_camera`.

  // Its present absence.
  Frames missing = 0;
  Frames searches = 0;
  float clutter = 0;  ///< The running mean of the best odds in each search.
  std::optional<Lead> lead;

  // The frames since each thing last happened.
  Frames since_lost = 0;
  Frames since_copy = 0;
  Frames since_look = 0;
  Frames since_search = 0;

  Vec2 look_alike_at{0, 0};  ///< From the target, in box sides.
};

}  // namespace kcf
