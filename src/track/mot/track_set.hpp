#pragma once

#include <vector>

#include "track/mot/association.hpp"
#include "track/mot/past.hpp"

namespace kcf::mot {

/// The tracks of one video, and their lives. A frame goes through `predict`, `list`, the shell's
/// update, `update` and `finish`. Several sets may `predict` or `update` at once.
class TrackSet {
 public:
  TrackSet(int number, const Options& options, Shell& shell, Scouts& scouts)
      : number_(number),
        shell_(shell),
        source_(shell.source(number)),
        options_(options),
        scouts_(scouts),
        association_(scene_, options.match_across_classes) {}
  TrackSet(const TrackSet&) = delete;
  TrackSet& operator=(const TrackSet&) = delete;

  /// Takes the input that its source has advanced to.
  void predict(const Input& input);

  /// Asks the shell for the searches and the patches. Returns how many detections were not fit.
  int list();

  /// Ends the frame for every track.
  void update();

  /// Gives out the ids that were earned, and lists the tracks that need a new filter.
  void finish(std::vector<TrackRecord*>& starting);

  /// Between frames: ends lost tracks that have been hidden for at least so many `frames`, and
  /// counts `most` down by them.
  void forget_lost(float frames, std::size_t& most);

  /// The tracks that were not hidden in the last frame.
  const std::vector<Track>& reported() const { return reported_; }

  /// Any of its tracks, as it would be reported.
  Track describe(const TrackRecord& track) const;

  const TrackList& tracks() const { return tracks_; }
  const Detections& detections() const { return detections_; }
  const Scene& scene() const { return scene_; }
  const Source& source() const { return source_; }
  const Past& past() const { return past_; }

  /// Saves or loads it between frames.
  void transfer(const Archive& archive);

 private:
  /// Of the frame that is under way, if it has pixels.
  std::optional<Vec2> frame_size() const;

  bool may_rest(const TrackRecord& track) const;
  void take_detections(const Input& input);
  void plan_patches();
  void observe();
  void read_looks();
  void look_back(TrackRecord& track) const;
  void mark_merged_detections();
  void count_miss(TrackRecord& track);
  void catch_up();
  void correct(TrackRecord& track);
  void learn_look(TrackRecord& track);
  Strength standing(int measurement) const;
  void start_tracks();
  bool has_earned_id(const TrackRecord& track) const;
  bool is_over(const TrackRecord& track) const;
  void report();

  int number_;
  Shell& shell_;
  Source& source_;
  const Options& options_;
  Scouts& scouts_;
  TrackList tracks_;
  std::int64_t next_serial_ = 0;
  Scene scene_;
  Past past_;
  Detections detections_;
  Association association_;

  // The frame that is under way.
  bool detector_ran_ = false;
  int delay_ = 0;
  int unfit_ = 0;
  std::vector<Target*> searching_;
  std::vector<SampleJob> patches_;  ///< Those of the detections come first.
  std::size_t first_patch_ = 0;     ///< Its number in the shell.
  std::vector<Look> looks_;         ///< Beside the detections, or empty.

  std::vector<TrackRecord*> named_;  ///< Those that have just earned an id.
  std::vector<TrackRecord*> starting_;
  std::vector<Track> reported_;

  /// Beside late detections: how a scout has seen each change since, if one has.
  std::vector<std::optional<Step>> scouted_;
};

}  // namespace kcf::mot
