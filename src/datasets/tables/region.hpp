#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "kcf/scores.hpp"

namespace kcf::io {

/// The bounds of a region given as x,y,w,h or as a polygon's corners. Nothing for VOT's special
/// codes and for NaN. The box is as written, so it may have no area.
/// @throws DataError for any other count of numbers, or a box beyond `kMaxCoordinate`.
std::optional<cv::Rect2d> region_bounds(const std::vector<double>& values);

/// The same for a region in a VOT file or a TraX message, which may also be a mask.
std::optional<cv::Rect2d> parse_region(std::string_view region);

/// @throws DataError naming `origin` if `box` looks normalised.
void refuse_normalised(const cv::Rect2d& box, std::string_view origin);

}  // namespace kcf::io
