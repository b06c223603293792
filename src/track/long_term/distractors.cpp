#include "track/long_term/distractors.hpp"

#include <opencv2/core.hpp>

#include "track/box.hpp"

namespace kcf {
namespace {

bool is_another_target(const Pose& pose, std::span<const Pose> neighbours) {
  return std::ranges::any_of(
      neighbours, [&](const Pose& neighbour) { return overlap_of(pose, neighbour) > 0.5F; });
}

/// Appearance cannot tell a target from a near duplicate, so the box goes to the one that was
/// nearer.
bool is_near_duplicate(const Pose& pose, const LongTermState& memory) {
  constexpr float kReach = 1;  // Box sides.
  const Vec2 from_target = (pose.centre - memory.last_good.centre) / memory.last_good.size;
  const float reach = std::min(std::hypot(from_target.x, from_target.y), kReach);
  return std::ranges::any_of(memory.detector.near_duplicates, [&](Vec2 offset) {
    return std::hypot(from_target.x - offset.x, from_target.y - offset.y) < reach;
  });
}

bool is_static_background(const Pose& pose, const Query& target, Sampler& sampler) {
  constexpr int kFewestPixels = 6;
  constexpr double kNoise = 4;  // Grey levels.
  const Gallery::Context& context = target.memory.gallery.context();
  if (overlap_of(pose, context.pose) > 0 || overlap_of(pose, target.memory.last_good) > 0)
    return false;
  const Vec2 scale = Gallery::kOverview.extent() * kCell / target.job.state.frame_size;
  const cv::Rect area = cv::Rect(box_of({pose.centre * scale, pose.size * scale, 0})) &
                        cv::Rect({}, context.overview.size());
  if (area.area() < kFewestPixels) return false;
  const cv::Mat now =
      sampler.patch(target.job.frame, covering(target.job.state.frame_size, Gallery::kOverview),
                    Gallery::kOverview);
  return cv::norm(now(area), context.overview(area), cv::NORM_L1) <
         kNoise * area.area() * now.channels();
}

}  // namespace

bool is_distractor(const Candidate& candidate, const Query& target, Sampler& sampler) {
  const Pose& pose = candidate.seen.pose;
  const bool is_plausible =
      candidate.state.confidence > 0.5F ||
      odds_of(candidate, target.memory) > std::min(kLeastOdds, target.memory.clutter.outstanding());
  return candidate.state.frames_lost == 0 && is_plausible &&
         (is_another_target(pose, target.neighbours) || is_near_duplicate(pose, target.memory) ||
          is_static_background(pose, target, sampler));
}

}  // namespace kcf
