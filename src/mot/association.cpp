#include "mot/association.hpp"

#include <algorithm>
#include <utility>

namespace kcf::mot {
namespace {

// A track may be this many of its own sizes from where it is expected, and further with each frame
// since its last detection.
constexpr float kReach = 1;
constexpr float kReachPerFrame = 0.25F;

// Comparing looks is the costly part, so a detection meets only the nearest tracks.
constexpr std::size_t kMaxCandidates = 8;

// What a pair must earn, by position or by looks. Unrelated objects rarely look this alike.
constexpr float kNewTrack = 0.45F;

/// From `box` to the nearer of the filter's and the predicted position, in the track's sizes.
float distance(const Track& track, const cv::Rect2f& box) {
  const auto to = [&](const cv::Rect2f& other) {
    const cv::Point2f step = centre_of(box) - centre_of(other);
    return step.dot(step);
  };
  return std::sqrt(std::min(to(track.latest.box), to(track.predicted())) / track.detected.area());
}

std::vector<std::pair<float, int>> nearest_tracks(const std::vector<Track>& tracks,
                                                  const cv::Rect2f& box) {
  std::vector<std::pair<float, int>> near;
  for (int i = 0; i < std::ssize(tracks); ++i) {
    const float away = distance(tracks[i], box);
    if (away <= kReach + kReachPerFrame * tracks[i].frames_undetected) near.emplace_back(away, i);
  }
  std::sort(near.begin(), near.end());
  near.resize(std::min(near.size(), kMaxCandidates));
  return near;
}

float gain(const Track& track, const cv::Rect2f& box, float likeness) {
  const float by_filter = track.followed() ? overlap(track.latest.box, box) : 0;
  return likeness + by_filter + overlap(track.predicted(), box) - kNewTrack;
}

}  // namespace

std::vector<int> associate(const Frame& frame, const std::vector<cv::Rect2f>& detections,
                           const std::vector<Track>& tracks, Portraits& portraits) {
  std::vector<std::vector<Offer>> offers;
  for (const cv::Rect2f& box : detections) {
    std::vector<Offer>& row = offers.emplace_back();
    for (const auto& [away, index] : nearest_tracks(tracks, box)) {
      const Track& track = tracks[index];
      row.push_back({index, gain(track, box, portraits.likeness(track.portrait, frame, box))});
    }
  }
  return assign(offers, static_cast<int>(tracks.size()));
}

}  // namespace kcf::mot
