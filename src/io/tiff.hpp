#pragma once

#include <tiffio.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

// What libtiff says of a file, which OpenCV then decodes.

namespace kcf::io {

using Tiff = std::unique_ptr<TIFF, void (*)(TIFF*)>;

/// Null for a file that is no TIFF, whose decoder will say so.
Tiff open_tiff(const std::filesystem::path& file);

/// @throws DataError if the current page's tiles fail `check_claimed_size`.
void check_tiles(TIFF* tiff, std::size_t file_bytes);

/// Runs `decode`, which says whether it made an image of the first page of these TIFF `bytes`.
/// @throws DataError before that if its tiles fail `check_claimed_size`, and after it if libtiff
/// finds damaged pixels, which OpenCV would leave black.
void checking_tiff(std::string_view bytes, const std::function<bool()>& decode);

}  // namespace kcf::io
