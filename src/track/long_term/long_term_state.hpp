#pragma once

#include <cstdint>
#include <optional>

#include "engine/engine.hpp"
#include "track/box.hpp"
#include "track/long_term/sketch.hpp"

namespace kcf {

/// A count of frames.
using Frames = std::int64_t;

/// The best box of the last search, which the next one looks at again.
struct Lead {
  Pose pose;
  float odds = 0;      ///< That it is the target by its appearance, as a running mean.
  float evidence = 0;  ///< The sum of the odds by which it has beaten the clutter. They fade.
};

/// The thing that looked most like a target while that was tracked.
struct LookAlike {
  Pose pose;
  float odds = 0;  ///< That it is the target by its appearance. They fade with each survey.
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
    clutter = 0;
    if (searches > 0) leads = {};
    searches = 0;
    lead.reset();
  }

  void rescale(Vec2 frame_size) {
    if (look_alike) look_alike->pose = scaled(look_alike->pose, frame_size / trusted.frame_size);
    trusted = scaled(trusted, frame_size);
    lead.reset();
  }

  // The target when it was last trusted. Nothing that its filter has learnt since spoils these.
  Engine::OwnedModel model;
  TargetState trusted{};
  Sketch sketch;
  float usual_contrast = 0;  ///< The running mean of its colour contrast.

  std::optional<LookAlike> look_alike;
  Sketchbook<4> surveyed;  ///< What the last surveys found.
  std::int64_t tiles = 0;  ///< That have been scanned for it.

  Vec2 shift{0, 0};  ///< Of the picture since the last frame, with `follow_camera`.

  // Its present absence, which ends only once it has been back for a while.
  Frames missing = 0;
  Frames searches = 0;
  float clutter = 0;     ///< The running mean of the leads' odds.
  Sketchbook<14> leads;  ///< Some of them.
  std::optional<Lead> lead;

  // The frames since each thing last happened.
  Frames since_lost = 0;
  Frames since_copy = 0;
  Frames since_survey = 0;
  Frames since_search = 0;
};

}  // namespace kcf
