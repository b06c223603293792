#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "kcf/pipeline.hpp"
#include "track/mot/offline.hpp"

namespace kcf {

/// A pipeline's tracker: it gives frames their tracks, at once or, offline, some frames later.
class Tracking {
 public:
  Tracking(const mot::Options& options, bool offline, std::size_t sources);

  /// Takes one frame each of some sources, and appends the frames that now have their tracks.
  void update(std::vector<Tracked> batch, std::deque<Tracked>& answers);

  /// Ends a source, and appends its last frames.
  void finish(int source, std::deque<Tracked>& answers);

  std::int64_t skipped_detections() const;

 private:
  struct Source {
    std::deque<std::int64_t> recent;  ///< The indices of the frames that late boxes may be of.
    std::deque<Tracked> unanswered;
  };

  mot::Input input_of(const Tracked& frame);
  void collect(int source, std::deque<Tracked>& answers);

  std::size_t max_delay_;
  std::optional<mot::Tracker> online_;
  std::optional<mot::OfflineTracker> offline_;
  std::vector<Source> sources_;
};

}  // namespace kcf
