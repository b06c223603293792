#pragma once

#include <vector>

#include "track/mot/association.hpp"
#include "track/shell.hpp"

namespace kcf::mot {

/// The tracks of one video, and their lives. A frame goes through the calls below in their order.
/// Between them the tracker runs what they have listed on its engine, for all sources at once.
class TrackSet {
 public:
  TrackSet(int number, const Options& options, Shell& shell)
      : number_(number),
        shell_(shell),
        source_(shell.source(number)),
        options_(options),
        association_(tracks_, detections_, options.match_across_classes) {}
  TrackSet(const TrackSet&) = delete;
  TrackSet& operator=(const TrackSet&) = delete;

  /// Takes the input that its source has advanced to, and lists the filters that are to search it.
  /// Returns how many detections were not fit.
  int predict(const Input& input);

  /// Matches what the searches settle, and lists the pairs to try a filter on.
  void associate(std::vector<Job*>& trials);

  /// Ends the frame for every track, and lists those that need a new filter.
  void update(std::vector<TrackRecord*>& starting);

  /// Appends the tracks that are not hidden.
  void report(std::vector<Track>& results) const;

  std::size_t size() const { return tracks_.size(); }

  /// Saves or loads it between frames.
  void transfer(const Archive& archive);

 private:
  void go_without_detection(TrackRecord& track) const;
  void mark_merged_detections();
  bool has_earned_id(const TrackRecord& track) const;
  void start_tracks();
  bool is_over(const TrackRecord& track) const;

  int number_;
  Shell& shell_;
  Source& source_;
  const Options& options_;
  std::vector<TrackRecord> tracks_;
  Detections detections_;
  Association association_;
  bool detector_ran_ = false;  ///< In the frame that is under way.
};

}  // namespace kcf::mot
