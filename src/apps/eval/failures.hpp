#pragma once

#include <cstddef>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "io/region.hpp"

namespace kcf::apps {

/// The frames in which `boxes` leave a visible target that they were on.
std::vector<std::size_t> find_failures(const std::vector<io::Label>& labels,
                                       const std::vector<io::Label>& boxes);

/// A small picture of the part of `frame` with the label, in white, and the box, in `colour`.
cv::Mat failure_thumbnail(const cv::Mat& frame, const cv::Rect2d& label, const io::Label& box,
                          const cv::Scalar& colour);

}  // namespace kcf::apps
