#pragma once

#include <vector>

#include "track/mot/assignment.hpp"
#include "track/mot/track_record.hpp"

namespace kcf::mot {

/// Matches one frame's detections to one source's tracks, in three rounds. Each match sets the
/// track's `measurement` and the measurement's `track`.
class Association {
 public:
  Association(std::vector<TrackRecord>& tracks, Detections& detections, bool across_classes)
      : tracks_(tracks), detections_(detections), across_classes_(across_classes) {}

  /// Asks each track's job for its response to the detections around it.
  void ask_for_responses();

  /// The first two rounds, once the jobs have searched: confident detections, and then the others.
  void match_by_overlap();

  /// Appends a job to `track` at the rate 0 for each pair that only appearance can settle, and for
  /// each hidden track that was matched. They stay valid for the frame.
  void list_trials(std::vector<Job*>& jobs);

  /// The last round, once those jobs have run.
  void match_by_appearance();

 private:
  struct Pair {
    int track;
    int measurement;
  };

  /// Leaves in `near_` the nearest `most` of the measurements that pass `admits`.
  template <typename Admits>
  void find_nearest(const TrackRecord& track, Vec2 reach, std::size_t most, const Admits& admits);

  void find_candidates(const TrackRecord& track);
  float response_to(const TrackRecord& track, int measurement) const;
  void match();

  std::vector<TrackRecord>& tracks_;
  Detections& detections_;
  bool across_classes_;
  std::vector<std::pair<float, int>> near_;
  std::vector<Pair> pairs_;
  std::vector<ResponseQuery> queries_;
  std::vector<int> queried_;  ///< The measurement of each query.
  std::vector<Job> trials_;   ///< One for each of the pairs of `list_trials`.
  std::vector<Edge> edges_;
};

}  // namespace kcf::mot
