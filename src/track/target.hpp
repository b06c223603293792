#pragma once

#include <memory>

#include "engine/engine.hpp"
#include "kcf/result.hpp"
#include "track/box.hpp"
#include "track/long_term/long_term_state.hpp"

namespace kcf {

/// All that is known of one target. Its tracker owns it, and lends it to the engine and to
/// long-term tracking for the length of a call.
struct Target {
  /// Takes one of the models that `engine` has reserved, which is yet to be started.
  void begin(Engine& engine, const Pose& pose, Vec2 frame_size) {
    if (!model) model = engine.make_model();
    job = {.state = first_state(engine.recipe(), pose, frame_size),
           .model = model.get(),
           .frame = job.frame};
  }

  /// Moves it to a box that the user gave.
  void correct(const Pose& pose) {
    job.state = corrected(job.state, pose);
    job.belief.restart(1, 0);
    if (long_term) long_term->restart_from(job.state.pose);
  }

  Result result() const {
    Result reported = result_of(id, job.state);
    reported.confidence = job.belief.confidence();
    reported.status = job.belief.is_lost() ? Status::lost : Status::tracking;
    return reported;
  }

  /// For frames of that size from now on. The model does not depend on it.
  void rescale(Vec2 frame_size) {
    const Vec2 factor = frame_size / job.state.frame_size;
    if (factor.x == 1 && factor.y == 1) return;
    job.state = scaled(job.state, frame_size);
    if (long_term) long_term->rescale(frame_size);
  }

  TargetId id = 0;
  int source = 0;
  Job job{};  ///< Its state, its belief, and what the last search saw.
  Engine::OwnedModel model;
  std::unique_ptr<LongTermState> long_term;  ///< Null without that option.
};

using TargetList = std::span<Target* const>;

}  // namespace kcf
