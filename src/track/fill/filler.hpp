#pragma once

#include <deque>
#include <list>
#include <map>
#include <opencv2/core/mat.hpp>

#include "kcf/tracker.hpp"
#include "track/fill/blend.hpp"

namespace kcf::filling {

/// Fills the gaps of some objects in one pass over a video. Trackers run forwards as the frames
/// come, and backwards from each keyframe through the last frames, which it keeps.
class Filler {
 public:
  /// `objects` must stay in place. `memory` is the most bytes of frames to keep.
  Filler(Objects& objects, const Options& options, std::size_t memory);

  /// Whether any gap or keyframe lies ahead.
  bool wants_frames() const { return !waiting_.empty() || !open_.empty(); }

  void take(const cv::Mat& frame);

  /// Stands in for taking the first `frames`, if no keyframe is among them.
  void pass_over(std::size_t frames) { frames_ = frames; }

  /// The frame of the first keyframe that it has not reached, if any.
  std::optional<std::size_t> next_keyframe() const;

  /// Ends the gaps that are still open with the video, once no keyframe lies ahead.
  void finish();

  std::size_t frames() const { return frames_; }

  /// The bytes that would have let every backward run cross its gap.
  std::size_t memory_needed() const { return memory_needed_; }

 private:
  /// A gap that is being tracked.
  struct Gap {
    const Object* object;
    Keyframe* keyframe;
    std::list<Run> runs{};
  };

  /// A target of one of the trackers, and the run that it extends.
  struct Follower {
    Gap* gap;
    Run* run;
    float scale;  ///< Of its box, against the object's.
  };

  /// Runs in one direction, as one batch.
  class Batch {
   public:
    Batch(const Options& options, bool backward) : tracker_(options), backward_(backward) {}

    void start(const cv::Mat& frame, const std::vector<Gap*>& gaps);

    /// Extends each run by `frame`, which is number `index`, and ends those that have arrived.
    void step(const cv::Mat& frame, std::size_t index);

    void clear();

   private:
    MultiTracker tracker_;
    bool backward_;
    std::map<TargetId, Follower> followers_;
  };

  void close(std::list<Gap>& gaps, const cv::Mat& frame);
  void keep(const cv::Mat& frame);

  const Objects& objects_;
  double bend_;
  std::size_t memory_;
  std::size_t memory_needed_ = 0;
  std::size_t frames_ = 0;
  std::multimap<std::size_t, Gap> waiting_;  ///< By their frames.
  std::list<Gap> open_;
  std::deque<cv::Mat> kept_;  ///< The newest first.
  Batch forward_;
  Batch backward_;
};

}  // namespace kcf::filling
