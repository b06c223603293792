#pragma once

#include <functional>
#include <optional>

#include "track/shell.hpp"
#include "tracking/clip.hpp"

namespace kcf::benchmark {

/// The searches of one absence that are observed. Later ones would only repeat them.
constexpr int kLongestObserved = 50;

/// What sees the inside of a tracker, in the frame with that index.
struct Observers {
  std::function<void(int index, const Target&, const BeliefTerms&)> belief{};
  std::function<void(int index, const Errand&)> search{};
};

/// Tracks as `Tracker` does, on an engine that was made from `options`.
inline std::vector<Result> follow(Engine& engine, const Options& options, const Clip& clip,
                                  const Observers& observers = {}) {
  int index = 0;
  // Its engine keeps no belief, so that the terms can be seen here.
  const BeliefSettings belief = believing_recipe(options).belief;
  std::optional<LongTerm> long_term;
  LongTerm::Observer observer;
  if (observers.search) observer = [&](const Errand& errand) { observers.search(index, errand); };
  if (options.long_term) long_term.emplace(engine, options, observer);
  const Vec2 size = extent_of(clip.frames[0].size());
  engine.reserve(1, 2);
  Target target;
  target.begin(engine, checked_pose(clip.box(0), size), size);
  const std::array targets{&target};
  const std::array jobs{&target.job};
  std::vector<Result> results;
  for (; index < clip.size(); ++index) {
    const Frame frame = clip.frames[index];
    engine.use_frames({&frame, 1}, nullptr);
    index == 0 ? engine.start(jobs) : engine.track(jobs);
    engine.wait();
    if (index > 0) {
      const BeliefTerms terms = target.job.belief.update(belief, target.job.state, target.job.seen);
      if (observers.belief) observers.belief(index, target, terms);
    }
    const bool tires = observers.search && target.long_term && target.job.belief.is_lost() &&
                       target.long_term->missing >= kLongestObserved;
    if (long_term && !tires) index == 0 ? long_term->start(targets) : long_term->review(targets);
    results.push_back(target.result());
  }
  return results;
}

}  // namespace kcf::benchmark
