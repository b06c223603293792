#pragma once

#include "tracking/hiding.hpp"

namespace kcf::benchmark {

/// Calls `use(kind, clip)` for a clip as it is, and for harder footage that is made from it. Where
/// the target is covered or cut away it has no label. `other` is the footage that cuts lead to.
template <typename Use>
void for_each_kind(const Clip& whole, const Clip& other, const Use& use) {
  const auto offer = [&](const char* kind, const Clip& clip) {
    const cv::Rect2d inside = clip.box(0) & cv::Rect2d({}, cv::Size2d(clip.frames[0].size()));
    if (std::min(inside.width, inside.height) >= 2) use(kind, clip);
  };
  offer("plain", whole);
  offer("reversed", whole.reversed());
  offer("third", whole.thinned(3));
  offer("halved", resized(whole.reversed().thinned(3), whole.frames[0].size() / 2));
  if (whole.size() < kTrialFrames) return;

  constexpr int kCutFrames = 40;
  cv::RNG random(whole.size());
  const auto any_part = [&] {
    return whole.part(random.uniform(0, whole.size() - kTrialFrames + 1), kTrialFrames);
  };
  offer("cut", cut_to(any_part(), other.part(0, std::min(other.size(), kCutFrames))));
  for (int trial = 0; trial < 3; ++trial) {
    Clip clip = any_part();
    if (std::ranges::count(clip.labels, Label()) > 0) continue;
    clip = hidden(clip, static_cast<Cover>(random.uniform(0, 3)), random);
    std::fill_n(clip.labels.begin() + kLeadFrames, kCoveredFrames, Label());
    offer("covered", clip);
  }
}

}  // namespace kcf::benchmark
