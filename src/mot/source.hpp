#pragma once

#include <vector>

#include "mot/association.hpp"
#include "mot/camera_motion.hpp"
#include "mot/frame_clock.hpp"

namespace kcf::mot {

/// What the sources want of the engine in one batch.
struct Lists {
  std::vector<Target*> tracked;
  std::vector<Job*> probes;
  std::vector<Job*> starts;
};

/// The tracks of one video, and their lives. A frame goes through the calls below in their order.
/// Between them the tracker runs what they have listed on its engine, for all sources at once.
class Source {
 public:
  Source(int number, const Options& options, Engine& engine)
      : number_(number),
        engine_(engine),
        options_(options),
        association_(tracks_, detections_, options.match_across_classes) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  /// Takes an input, whose frame is number `frame` of the engine's, and lists the filters that are
  /// to search it. Returns how many detections were not fit.
  int predict(const Input& input, int frame, Lists& lists);

  /// Matches what the searches settle, and lists the pairs to try a filter on.
  void associate(std::vector<Job*>& trials);

  /// Ends the frame for every track, and lists those that need a new filter.
  void update(TargetId& next_id, std::vector<TrackRecord*>& starting);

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
  Engine& engine_;
  const Options& options_;
  std::vector<TrackRecord> tracks_;
  Detections detections_;
  Association association_;
  FrameClock clock_;
  CameraMotion camera_;

  // The frame that is under way.
  int frame_ = 0;
  Vec2 frame_size_{};
  float frames_ = 1;  ///< Since the last one.
  Vec2 shift_{};      ///< Of the picture, since then.
  bool detector_ran_ = false;
};

}  // namespace kcf::mot
