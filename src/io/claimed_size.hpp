#pragma once

#include <cstddef>
#include <functional>
#include <opencv2/core/types.hpp>
#include <string_view>

// A header can claim any size, and a decoder allocates it before it finds that the pixels are not
// there.

namespace kcf::io {

/// @throws DataError if an image of `size` is past the limits for a file of `file_bytes`.
void check_claimed_size(cv::Size size, std::size_t file_bytes);

/// Runs `decode` on `file`, and applies that check to each matrix that it is about to allocate on
/// this thread.
void checking_claimed_sizes(std::string_view file, const std::function<void()>& decode);

}  // namespace kcf::io
