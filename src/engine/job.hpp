#pragma once

#include <span>

#include "engine/belief.hpp"

namespace kcf {

/// The operations of `Engine` that run a model on a frame.
enum class Operation { start, track, probe };

/// Whether an operation looks for the target, and does not take its box as given.
KCF_HOST_DEVICE constexpr bool searches(Operation operation) {
  return operation != Operation::start;
}

/// One entry in an operation's list: a model, and the box that it is applied to.
struct Job {
  TargetState state;
  float* model = nullptr;  ///< In the engine's memory.
  int frame = 0;           ///< Which of the engine's frames it is in.

  /// Scales the recipe's learning rates. At 0 the model is only read, so jobs may share it.
  float rate = 1;

  /// Whether the caller doubts the box, so that a recipe's network is asked out of turn.
  bool doubted = false;

  Observation seen{};  ///< What a search found, whether or not the state followed it.
  Belief belief{};     ///< `track` updates it, if the recipe has one.

  /// An optional output of a search, in the caller's memory: a plane of the recipe's grid for each
  /// hypothesis, with no shift in its middle.
  float* response_map = nullptr;

  /// For the engine's own use: the job's frame, or its window if that is sampled already.
  ImageView image{};
  const Pixel* sampled = nullptr;

  /// Takes what a search changed in a copy of this job.
  void take_outcome(const Job& done) {
    state = done.state;
    seen = done.seen;
    belief = done.belief;
  }
};

using JobList = std::span<Job* const>;

}  // namespace kcf
