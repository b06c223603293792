#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "io/frame_list.hpp"

// A page of a multi-page TIFF has a path below its file, "stack.tif/page 3 at byte 4096", so that
// it can go wherever an image's path does.

namespace kcf::io {

/// Whether `path` is a file that is named as a TIFF.
bool is_tiff_file(const std::filesystem::path& path);

/// `frames` with each multi-page TIFF replaced by its pages, without thumbnails. Nothing if there
/// is no such file.
/// @throws DataError if one breaks off, or its tiles fail `check_claimed_size`.
std::optional<FrameList> with_pages(const FrameList& frames);

/// The file that holds `frame`, which may be a page.
std::filesystem::path file_of(const std::filesystem::path& frame);

/// A stack's bytes, with a header that makes one page the first. Only what is read is loaded.
class TiffPage {
 public:
  /// Nothing if `path` is not a page.
  static std::optional<TiffPage> named(const std::filesystem::path& path);

  std::string_view bytes() const { return {bytes_.get(), size_}; }

 private:
  std::shared_ptr<char> bytes_;
  std::size_t size_ = 0;
};

}  // namespace kcf::io
