#pragma once

#include <cstddef>
#include <functional>
#include <opencv2/core/types.hpp>

// A header can claim any size, and a decoder allocates it before it finds that the pixels are not
// there.

namespace kcf::io {

/// @throws DataError if an image of `size` is past the limits for a file of `file_bytes`.
void check_claimed_size(cv::Size size, std::size_t file_bytes);

/// Runs `decode`, and applies that check to each matrix that it is about to allocate on this
/// thread.
void checking_claimed_sizes(std::size_t file_bytes, const std::function<void()>& decode);

}  // namespace kcf::io
