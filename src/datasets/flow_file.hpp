#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string_view>

// Optical flow in the formats of the Middlebury benchmark (Baker et al. 2011).

namespace kcf::io {

/// False for the huge values that mark a pixel's flow as unknown, and for NaN.
bool is_known(const cv::Vec2f& motion);

/// The flow in the bytes of a `.flo` file.
/// @throws DataError if they are anything else, or a side is above `Frame::kMaxSide`.
cv::Mat2f decode_flow(std::string_view bytes);

cv::Mat2f read_flow(const std::filesystem::path& path);
void write_flow(const std::filesystem::path& path, const cv::Mat2f& flow);

/// The colour wheel, as BGR: hue gives the direction, and saturation the length as a share of the
/// longest. No motion is white, and unknown motion black.
cv::Mat3b flow_colours(const cv::Mat2f& flow);

}  // namespace kcf::io
