#include "pipeline/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kcf {
namespace {

/// In seconds: between two runs on a still scene, and from a change until it counts as still again.
constexpr double kRest = 1;
constexpr double kAwake = 0.5;

/// It waits this many usual gaps while all is well, and saves up to so many runs for times of
/// doubt. The first run is made before any is earned, so they are earned a little more slowly.
constexpr double kCalmGaps = 1.3;
constexpr double kMostSaved = 3;
constexpr double kGapsPerRun = 1.04;

/// The frames from one run to the next, on average. Filters follow an object well through small
/// steps only, so up to 15 frames a second every frame gets a run, and from 24 every fifth.
int usual_gap(double fps) {
  return cvRound(fps > 30 ? std::min(fps / 6, 1e6) : std::clamp((fps - 12) / 2.5, 1.0, 5.0));
}

}  // namespace

void Schedule::observe(const Tracked& frame) {
  const std::vector<mot::Track>& tracks = frame.tracks;
  constexpr float kSlow = 0.2F;  // of a box's side in a second
  constexpr int kYoung = 10;     // frames
  has_motion_ = std::ranges::any_of(tracks, [](const mot::Track& track) {
    return track.age < kYoung || cv::norm(track.velocity) > kSlow * std::sqrt(track.box.area());
  });
  const std::size_t before = std::exchange(shown_, tracks.size());
  if (frame.found) return;
  // One track that vanishes is doubt enough, and so is one that is unsure for four frames.
  const auto is_unsure = [](const mot::Track& track) { return track.confidence < 0.5F; };
  doubt_ += before - std::min(before, shown_) + 0.3 * std::ranges::count_if(tracks, is_unsure);
}

bool Schedule::is_wanted(const Picture& picture) {
  if (!last_) return true;
  if (every_ > 0) return picture.index / every_ > last_->index / every_;
  const int gap = usual_gap(picture.fps);
  const std::int64_t waited = picture.index - last_->index;
  saved_ = std::min(saved_ + 1 / (gap * kGapsPerRun), kMostSaved);
  if (!has_motion_ && picture.time >= awake_until_) {
    if (!stillness_.has_changed(picture)) return picture.time - last_->time >= kRest;
    awake_until_ = picture.time + kAwake;
    if (waited > gap) return true;
  }
  if (gap == 1) return true;
  if (turn_ % gap > 0) return waited >= turn_ % gap;
  return saved_ >= 1 && (waited >= gap * kCalmGaps || (waited > 1 && doubt_ >= 1));
}

bool Schedule::is_due(const Picture& picture) { return is_due_ = is_due_ || is_wanted(picture); }

void Schedule::start(const Picture& picture) {
  if (last_) turn_ = 0;
  last_ = {picture.index, picture.time};
  is_due_ = false;
  saved_ = std::max(saved_ - 1, 0.0);
  doubt_ = 0;
  if (every_ > 0) return;
  if (has_motion_) {
    stillness_.forget();
  } else {
    stillness_.remember(picture);
  }
}

}  // namespace kcf
