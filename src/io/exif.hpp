#pragma once

#include <opencv2/core/mat.hpp>
#include <string_view>

// Cameras store pixels as the sensor saw them. Viewers turn them by the EXIF orientation, and so do
// we, so that a box read off a viewer is right.

namespace kcf::io {

constexpr int kUpright = 1;

/// The orientation, 1..8, in a JPEG's APP1 segment; `kUpright` if it has none.
int exif_orientation(std::string_view segment);

void turn_upright(cv::Mat& image, int orientation);

}  // namespace kcf::io
