#pragma once

#include <cstddef>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "datasets/tables/region.hpp"

namespace kcf {

/// The frames in which `boxes` leave a visible target that they were on.
std::vector<std::size_t> find_failures(const std::vector<Label>& labels,
                                       const std::vector<Label>& boxes);

/// A small picture of the part of `frame` with the label, in white, and the box, in `colour`.
cv::Mat failure_thumbnail(const cv::Mat& frame, const cv::Rect2d& label, const Label& box,
                          const cv::Scalar& colour);

}  // namespace kcf
