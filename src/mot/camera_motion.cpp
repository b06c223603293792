#include "mot/camera_motion.hpp"

#include <algorithm>

namespace kcf::mot {
namespace {

/// The patches' centres and their sides, as shares of the frame's. Their search windows then find
/// a jerk of about an eighth of it.
constexpr std::array<Vec2, CameraMotion::kPatches> kHomes{
    {{0.2F, 0.2F}, {0.8F, 0.8F}, {0.8F, 0.2F}, {0.2F, 0.8F}, {0.5F, 0.3F}}};
constexpr float kPatchSide = 0.14F;

/// A camera that has moved by less than this share of the frame's side for so many frames is still,
/// and only so many patches in turn watch it.
constexpr float kStillShift = 0.0005F;
constexpr int kStillFrames = 5;
constexpr int kSentinels = 2;

/// While all patches agree on its shift to within this share, so many are enough.
constexpr float kAgreement = 0.0005F;
constexpr int kWhileAgreed = 3;

/// A patch is found above the first peak, and is started again below the second.
constexpr float kFoundPeak = 0.25F;
constexpr float kFreshPeak = 0.7F;

/// Of two values the one nearer to 0, or 0 if they differ in sign.
float minmod(float a, float b) { return a * b <= 0 ? 0 : std::abs(a) < std::abs(b) ? a : b; }

/// Sorts them. With an even number it leans towards no motion, and one value alone is not believed.
float median_of(std::span<float> values) {
  if (values.size() < 2) return 0;
  std::ranges::sort(values);
  return minmod(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

}  // namespace

void CameraMotion::list_jobs(Engine& engine, int frame, Vec2 frame_size, std::vector<Job*>& probes,
                             std::vector<Job*>& starts) {
  const auto start = [&](int index) {
    patches_[index].job.frame = frame;
    patches_[index].begin(engine, {kHomes[index] * frame_size, frame_size * kPatchSide, 0},
                          frame_size);
    stale_[index] = false;
    starts.push_back(&patches_[index].job);
  };
  probed_.clear();
  restarted_ = -1;
  if (frame_size.x != frame_size_.x || frame_size.y != frame_size_.y) {
    for (int index = 0; index < kPatches; ++index) start(index);
    frame_size_ = frame_size;
    last_ = expected_ = {0, 0};
    agreed_ = false;
    return;
  }
  const int count = frames_still_ >= kStillFrames ? kSentinels : agreed_ ? kWhileAgreed : kPatches;
  turn_ = (turn_ + kSentinels) % kPatches;
  for (int i = 0; i < count; ++i) {
    const int index = (turn_ + i) % kPatches;
    probes_[index] = patches_[index].job;
    probes_[index].frame = frame;
    probes_[index].state.pose.centre = probes_[index].state.pose.centre + expected_;
    probes_[index].state.settled = false;
    probes.push_back(&probes_[index]);
    probed_.push_back(index);
    if (stale_[index] && restarted_ < 0) start(restarted_ = index);
  }
}

Vec2 CameraMotion::estimate() {
  std::array<float, kPatches> across{};
  std::array<float, kPatches> down{};
  std::array<bool, kPatches> is_found{};
  std::size_t found = 0;
  for (const int index : probed_) {
    const Job& probe = probes_[index];
    is_found[index] = probe.seen.peak > kFoundPeak;
    if (!is_found[index]) continue;
    const Vec2 moved = probe.seen.pose.centre - probe.state.pose.centre + expected_;
    across[found] = moved.x;
    down[found++] = moved.y;
  }
  const Vec2 shift{median_of(std::span(across).first(found)),
                   median_of(std::span(down).first(found))};
  agreed_ = found == probed_.size() && found > 0 &&
            length_of({across[found - 1] - across[0], down[found - 1] - down[0]}) <=
                kAgreement * length_of(frame_size_);
  for (int index = 0; index < kPatches && !probed_.empty(); ++index) {
    if (index == restarted_) continue;
    Vec2& centre = patches_[index].job.state.pose.centre;
    centre = is_found[index] ? probes_[index].seen.pose.centre : centre + shift;
    const Vec2 strayed = centre / frame_size_ - kHomes[index];
    stale_[index] = length_of(strayed) > kPatchSide / 2 || probes_[index].seen.peak < kFreshPeak;
  }

  expected_ = {minmod(shift.x, last_.x), minmod(shift.y, last_.y)};
  last_ = shift;
  const bool still = length_of(shift) <= kStillShift * length_of(frame_size_);
  frames_still_ = still ? std::min(frames_still_ + 1, kStillFrames) : 0;
  return shift;
}

}  // namespace kcf::mot
