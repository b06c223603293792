#pragma once

#include <functional>
#include <vector>

#include "track/long_term/search.hpp"

namespace kcf {

/// Long-term tracking, as a client of an engine. It keeps a copy of each target's model from when
/// it was trusted, and searches with that once the target is lost. Until a search wins, the filter
/// runs as in plain tracking. The calls read the engine's current frames.
class LongTerm {
 public:
  /// Sees the close looks of each search, for fitting the weights. No search wins then.
  using Observer = std::function<void(const Errand&)>;

  LongTerm(Engine& engine, const Options& options, Observer observer = {});

  /// Gives targets that were just started their long-term state, each with one more of the models
  /// that the engine has reserved. It waits for the engine.
  void start(TargetList targets);

  /// Follows a `track` of these targets, and its wait. It may move the lost
  /// ones.
  void review(TargetList targets);

 private:
  void keep_copies(TargetList targets);
  void sketch(TargetList targets, float rate);
  void judge(const Errand& errand, TargetList all);

  /// Adds to `chosen_` those of `targets` that are `due` and have waited longest, up to `most`.
  template <typename Due>
  void choose(TargetList targets, Frames LongTermState::*waited, std::size_t most, const Due& due);

  Engine& engine_;
  float threshold_;
  Observer observer_;
  Search search_;
  std::vector<Target*> chosen_;
  std::vector<Job*> listed_;
};

/// Whether a target is surely where its box is.
bool is_trusted(const Target& target);

/// Gives a target its long-term state, with its present model as the trusted one, and no sketch.
void begin_long_term(Engine& engine, Target& target);

}  // namespace kcf
