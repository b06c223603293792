#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/frame_list.hpp"
#include "io/labels.hpp"
#include "io/picture.hpp"
#include "kcf/soft_cascade.hpp"

// The CSV that `kcf detect` writes and `kcf mot` reads.

namespace kcf::io {

/// With videos among the inputs, the table has the further columns `frame` and `time`.
std::string detect_heading(bool has_videos);

/// The rows of an image, or of a video's frame. Those of an image have no `picture`.
std::string detect_rows(const std::string& input, const std::vector<Detection>& found,
                        bool has_videos, const Picture* picture);

/// What the rows of a table are matched with: a sequence's images, or else a video.
struct DetectedInput {
  const FrameList* images = nullptr;
  std::string video;
};

/// The boxes of `input`, as `parse_detections` gives them. Empty if `content` is no such table.
/// @throws DataError if a row is unreadable, or it is not clear which frame it is of.
std::optional<Detections> parse_detect_table(std::string_view content, std::string_view name,
                                             const DetectedInput& input, double min_score);

}  // namespace kcf::io
