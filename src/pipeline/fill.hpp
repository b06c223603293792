#pragma once

#include "media/footage.hpp"
#include "track/fill/labelling.hpp"

namespace kcf::filling {

struct Filled {
  cv::Size size;           ///< Of the frames,
  std::size_t frames = 0;  ///< of which so many were read.

  /// The frame of the first keyframe past the end, if any. Nothing is filled then.
  std::optional<std::size_t> missed{};

  /// The bytes that would have let every backward run cross its gap.
  std::size_t memory_needed = 0;
};

/// Fills the gaps of `objects`. It reads as far as they go, or `to_the_end`.
KCF_API Filled fill_gaps(io::Footage& footage, Objects& objects, const FillOptions& options,
                         bool to_the_end);

}  // namespace kcf::filling
