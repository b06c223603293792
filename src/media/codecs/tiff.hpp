#pragma once

#include <cstdint>
#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace kcf::io {

/// The page whose directory is at `offset`, or with 0 the first, as grey or BGR of 8 or 16 bits.
/// @throws DataError if it is damaged, or its size or a tile's fails `check_claimed_size`.
cv::Mat decode_tiff(const std::filesystem::path& file, std::uint64_t offset);

/// Where each page's directory starts, without thumbnails. None for a file that is no TIFF.
/// @throws DataError if the file breaks off.
std::vector<std::uint64_t> tiff_pages(const std::filesystem::path& file);

}  // namespace kcf::io
