#pragma once

#include <functional>
#include <optional>

#include "track/box.hpp"
#include "track/long_term/long_term.hpp"
#include "tracking/clip.hpp"

namespace kcf::benchmark {

/// Sees a target in frame `index`, after its filter has run and before long-term tracking does.
using Observer = std::function<void(Engine& engine, const Target& target, int index)>;

/// Tracks as `Tracker` does, which has no switch for most of the parts. Without `parts` it is plain
/// tracking.
inline std::vector<Result> follow(const Options& options, const std::optional<LongTermParts>& parts,
                                  const Clip& clip, const Observer& observe = {}) {
  const std::unique_ptr<Engine> engine = make_engine(options);
  std::optional<LongTerm> long_term;
  if (parts) long_term.emplace(*engine, *parts);
  const Vec2 size = extent_of(clip.frames[0].size());
  engine->reserve(1, 1);
  Target target;
  target.begin(*engine, checked_pose(clip.box(0), size), size);
  const std::array targets{&target};
  const std::array jobs{&target.job};
  std::vector<Result> results;
  for (int index = 0; index < clip.size(); ++index) {
    const Frame frame = clip.frames[index];
    engine->use_frames({&frame, 1}, nullptr);
    index == 0 ? engine->start(jobs) : engine->track(jobs);
    engine->wait();
    if (observe && index > 0) observe(*engine, target, index);
    if (long_term) index == 0 ? long_term->start(targets) : long_term->review(targets);
    results.push_back(result_of(0, target.job.state));
  }
  return results;
}

}  // namespace kcf::benchmark
