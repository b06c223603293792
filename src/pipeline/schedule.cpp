#include "pipeline/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace kcf {
namespace {
double T(const char* n, double d) {
  const char* v = std::getenv(n);
  return v ? std::atof(v) : d;
}

/// In seconds: between two runs on a still scene, and from a change until it counts as still again.
constexpr double kRest = 1;
constexpr double kAwake = 0.5;

/// The frames from one run to the next, on average. Filters follow an object well through small
/// steps only, so up to 15 frames a second every frame gets a run, and from 24 every fifth.
int usual_gap(double fps) {
  return cvRound(fps > 30 ? std::min(fps / 6, 1e6) : std::clamp((fps - 12) / 2.5, 1.0, 5.0));
}

}  // namespace

void Schedule::observe(const std::vector<mot::Track>& tracks) {
  constexpr float kSlow = 0.2F;  // of a box's side in a second
  constexpr int kYoung = 10;     // frames
  has_motion_ = std::ranges::any_of(tracks, [](const mot::Track& track) {
    return track.age < kYoung || cv::norm(track.velocity) > kSlow * std::sqrt(track.box.area());
  });
  double sum = 0;
  for (const mot::Track& track : tracks)
    sum += 1 - track.confidence + T("YOUNG", 0) * (track.age < 4);
  doubt_ += sum / std::max<double>(tracks.size(), 1);
}

bool Schedule::is_wanted(const Picture& picture) {
  if (!last_) return true;
  if (every_ > 0) return picture.index / every_ > last_->index / every_;
  const int gap = usual_gap(picture.fps);
  const std::int64_t waited = picture.index - last_->index;
  saved_ = std::min(saved_ + 1 / (gap * T("SLACK", 1.08)), T("CAP", 3));
  if (!has_motion_ && picture.time >= awake_until_) {
    if (!stillness_.has_changed(picture)) return picture.time - last_->time >= kRest;
    awake_until_ = picture.time + kAwake;
    if (waited > gap) return true;
  }
  if (gap == 1) return true;
  if (turn_ % gap > 0) return waited >= turn_ % gap;
  return saved_ >= 1 && (waited >= gap * T("LATE", 1.4) || doubt_ >= T("DOUBT", 0));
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
