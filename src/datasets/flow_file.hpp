#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

// Optical flow in the formats of the Middlebury benchmark (Baker et al. 2011).

namespace kcf::io {

/// False for the huge values that mark a pixel's flow as unknown, and for NaN.
bool is_known(const cv::Vec2f& motion);

void write_flow(const std::filesystem::path& path, const cv::Mat2f& flow);

/// The colour wheel, as BGR: hue gives the direction, and saturation the length as a share of the
/// longest. No motion is white, and unknown motion black.
cv::Mat3b flow_colours(const cv::Mat2f& flow);

}  // namespace kcf::io
