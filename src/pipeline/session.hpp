#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "datasets/tables/labels.hpp"
#include "kcf/tracker.hpp"

namespace kcf {

/// The time that a tracker spent on its updates.
struct Timing {
  double seconds = 0;
  std::size_t updates = 0;

  void add(const Timing& other) {
    seconds += other.seconds;
    updates += other.updates;
  }
  double milliseconds() const { return updates > 0 ? 1000 * seconds / updates : 0; }
  double fps() const { return seconds > 0 ? updates / seconds : 0; }
};

/// A tracker as the programs need it: a target has the caller's id, and a result from the frame
/// that it starts in.
class Session {
 public:
  explicit Session(const Options& options) : tracker_(options) {}

  /// Moves the targets on to `frame`.
  void update(const Frame& frame);

  /// Starts a target in the current frame.
  /// @throws DataError naming `origin` if the tracker refuses the box.
  void add(const Frame& frame, TargetId id, const cv::Rect2f& box, const std::string& origin);

  /// Does what frame `index` of a sequence calls for: drops the `targets` that have left, updates
  /// the others, and adds those that start in it.
  void advance(const Frame& frame, std::size_t index, const std::vector<io::Target>& targets);

  void clear();

  /// What the next update would see of the first target, which must exist.
  Inspection inspect(const Frame& frame) { return tracker_.inspect(frame, tracker_ids_.at(0)); }

  /// For the current frame, in the order of adding.
  const std::vector<Result>& results() const { return results_; }

  /// The result with this id, or null.
  const Result* find(TargetId id) const;

  const Timing& timing() const { return timing_; }

 private:
  void remove_at(std::size_t position);

  MultiTracker tracker_;
  std::vector<TargetId> tracker_ids_;  // beside `results_`
  std::vector<Result> results_;
  Timing timing_;
};

}  // namespace kcf
