#pragma once

#include "kcf/result.hpp"
#include "track/fill/straight_path.hpp"

namespace kcf::filling {

/// One tracker's way through a gap.
struct Run {
  bool backward = false;

  /// From the frame next to its keyframe on. It may stop early, or end on the keyframe opposite.
  std::vector<Result> results{};
};

/// An estimate for each frame of the gap. docs/method/fill.md has more.
std::vector<Estimate> blend(const Keyframe& keyframe, const std::vector<Run>& runs,
                            const StraightPath& path);

}  // namespace kcf::filling
