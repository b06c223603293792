#include "kcf/detection_tracker.hpp"

#include "core/text.hpp"
#include "kcf/mot.hpp"
#include "tracking/box.hpp"
#include "tracking/sources.hpp"

namespace kcf {
namespace {

using Boxes = std::vector<cv::Rect2f>;

mot::Options options_for(const Options& filter, const TrackRules& rules) {
  mot::Options options;
  options.filter = filter;
  options.min_detections = rules.min_detections;
  options.max_misses = rules.max_misses;
  options.max_lost_frames = rules.max_lost_frames;
  options.smooth = false;
  return options;
}

}  // namespace

/// A `mot::Tracker` of one source and one class, which refuses what that would skip or adapt to.
class DetectionTracker::Impl {
 public:
  Impl(const Options& options, const TrackRules& rules) : tracker_(options_for(options, rules)) {
    video_.reserve(0);
  }

  /// `boxes` is null if the detector did not run.
  const std::vector<Result>& update(const Frame& frame, const Boxes* boxes) {
    video_.check(frame, 0);
    std::vector<mot::Input> inputs{{0, frame}};
    if (boxes != nullptr) {
      std::vector<mot::Detection>& detections = inputs[0].detections.emplace();
      detections.reserve(boxes->size());
      for (const cv::Rect2f& box : *boxes) {
        checked_pose(box, extent_of(frame.size()));
        detections.push_back({box});
      }
    }
    const std::vector<mot::Track>& tracks = tracker_.update(inputs);
    video_.join(frame, 0);
    results_.clear();
    for (const mot::Track& track : tracks) {
      const bool detected = track.detection >= 0;
      results_.push_back({track.id, detected ? (*boxes)[track.detection] : track.box, track.angle,
                          detected ? 1 : track.confidence});
    }
    return results_;
  }

 private:
  mot::Tracker tracker_;
  Sources video_;
  std::vector<Result> results_;
};

DetectionTracker::DetectionTracker() : DetectionTracker(Options()) {}
DetectionTracker::DetectionTracker(const Options& options, const TrackRules& rules)
    : impl_(std::make_unique<Impl>(options, rules)) {}
DetectionTracker::DetectionTracker(DetectionTracker&& other) noexcept = default;
DetectionTracker& DetectionTracker::operator=(DetectionTracker&& other) noexcept = default;
DetectionTracker::~DetectionTracker() = default;

DetectionTracker::Impl& DetectionTracker::impl() {
  require(impl_ != nullptr, "this tracker was moved from");
  return *impl_;
}

const std::vector<Result>& DetectionTracker::update(const Frame& frame) {
  return impl().update(frame, nullptr);
}

const std::vector<Result>& DetectionTracker::update(const Frame& frame, const Boxes& detections) {
  return impl().update(frame, &detections);
}

}  // namespace kcf
