#pragma once

#include "kcf/export.hpp"
#include "kcf/stream.hpp"
#include "kcf/view.hpp"

namespace kcf {

/// Writes the integral image of each plane: `sums` (x, y) is the sum of `image` left of x and above
/// y. So `sums` has one more row and column than `image`, and its first ones are zero.
///
/// CV_8UC1 sums exactly into CV_32SC1, and CV_8UC1 or CV_32FC1 into CV_32FC1. Host views are summed
/// by the CPU; device views by the current GPU, on `stream`, without a wait or a workspace.
/// @throws InvalidArgument for other types or sizes, views in different kinds of memory, or an
/// image of more than 8,421,504 pixels, whose integer sums could overflow.
KCF_API void integral(const View& image, const View& sums, Stream stream = nullptr);

}  // namespace kcf
