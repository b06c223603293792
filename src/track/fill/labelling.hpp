#pragma once

#include <cstddef>
#include <cstdint>
#include <opencv2/core/types.hpp>
#include <optional>
#include <vector>

#include "kcf/fill.hpp"

// What filling reads, completes and writes, whatever the file's format.

namespace kcf::filling {

/// A box that was worked out, and how far it can be trusted, in 0..1.
struct Estimate {
  cv::Rect2d box;
  double confidence = 1;
};

/// A box that the user drew, and the gap after it.
struct Keyframe {
  std::size_t frame = 0;  ///< From 0.
  cv::Rect2d box;

  /// The gap ends before this frame, or with the video.
  std::size_t end = 0;

  /// The object's box in frame `end`, if that is its next keyframe.
  std::optional<cv::Rect2d> next{};

  /// One for each frame of the gap.
  std::vector<Estimate> filled{};

  std::size_t gap() const { return end - frame - 1; }
};

struct Object {
  std::int64_t id = 0;              ///< From 0, as CVAT counts.
  std::vector<Keyframe> keyframes;  ///< By rising frame.
};

using Objects = std::vector<Object>;

/// Appends a later keyframe, without a gap. If it `continues` the one before, it ends that one's
/// gap.
inline void append(Object& object, std::size_t frame, const cv::Rect2d& box, bool continues) {
  if (continues && !object.keyframes.empty()) {
    object.keyframes.back().end = frame;
    object.keyframes.back().next = box;
  }
  object.keyframes.push_back({frame, box, frame + 1});
}

/// An object lasts from its first row to its last.
/// @throws InvalidArgument for a row that is no keyframe.
KCF_API Objects objects_of(std::vector<LabelledBox> rows);

/// By frame, and then by id. Only a keyframe has the confidence 1, and none has 0, which readers
/// take to mean that the row is to be ignored.
KCF_API std::vector<LabelledBox> rows_of(const Objects& objects);

}  // namespace kcf::filling
