#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "files/data_error.hpp"
#include "media/images/frame_list.hpp"

// The frames in a folder, whatever its labels. A page of a multi-page TIFF has a path below its
// file, "stack.tif/page 3 at byte 4096", so that it can go wherever an image's path does.

namespace kcf::io {

/// Where a folder's images are, and what its metadata says of them.
struct ImageFolder {
  /// A folder of images, a list of them, or a TIFF stack.
  std::filesystem::path images;

  /// Where the paths in such a list may start.
  std::vector<std::filesystem::path> bases;

  /// VOT's `sequence` or MOTChallenge's `seqinfo.ini`, if there is one, and what it holds.
  std::filesystem::path metadata;
  std::map<std::string, std::string> properties;
  std::optional<std::size_t> length;
  double fps = kAssumedFps;
};

/// Whether `path` is a folder or a TIFF stack, rather than a video.
bool is_sequence(const std::filesystem::path& path);

/// For such a path.
ImageFolder find_images(const std::filesystem::path& path);

/// The file that holds `frame`, which may be a page.
std::filesystem::path file_of(const std::filesystem::path& frame);

/// The frames that a folder's images may stand for. Where there is doubt, a count decides.
class FrameChoice {
 public:
  /// @throws DataError if there is no image.
  explicit FrameChoice(const ImageFolder& folder);

  /// The files that are named like frames.
  const FrameList& files() const { return frames_; }

  /// How many frames those hold.
  std::size_t present() const { return pages_ ? pages_->size() : frames_.size(); }

  /// With their pages, or else with the names that their numbers skip.
  const FrameList& all() const { return pages_ ? *pages_ : numbered_ ? *numbered_ : frames_; }

  /// `count` is the number of frames that other files give, or 0. `by_number` is whether rows refer
  /// to the frames, so that a gap must not be closed. `notify` hears of stray and missing images.
  FrameList frames(std::size_t count, bool by_number, const Notify& notify) const;

  /// MOTChallenge's images count from 1. The second half of a sequence may keep its numbers.
  /// @throws DataError if a few are missing at the start.
  void check_start(const Notify& notify) const;

  /// The place among `frames` of the one at `position` among those that are present.
  std::size_t place_in(const FrameList& frames, std::size_t position) const;

 private:
  std::filesystem::path images_;
  FrameList frames_;
  std::vector<std::string> strays_;
  std::optional<FrameList> numbered_;
  std::optional<FrameList> pages_;
};

/// The frames of a folder whose labels are not read. They keep their numbers.
FrameList frames_in(const ImageFolder& folder, const Notify& notify);

}  // namespace kcf::io
