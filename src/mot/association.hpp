#pragma once

#include <vector>

#include "kcf/frame.hpp"
#include "mot/assignment.hpp"
#include "mot/portraits.hpp"
#include "mot/track.hpp"

namespace kcf::mot {

/// For each detection, the position in `tracks` of the one that it continues, or `kUnassigned`.
std::vector<int> associate(const Frame& frame, const std::vector<cv::Rect2f>& detections,
                           const std::vector<Track>& tracks, Portraits& portraits);

}  // namespace kcf::mot
