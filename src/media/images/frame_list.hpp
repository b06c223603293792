#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kcf::io {

/// Frames a second, for an input that does not say.
constexpr double kAssumedFps = 30;

/// The image files of a sequence, in playing order.
struct FrameList {
  std::filesystem::path folder;

  /// Absolute, or relative to `folder`. Strings, as paths take ten times the memory.
  std::vector<std::string> names;

  std::size_t size() const { return names.size(); }
  std::filesystem::path operator[](std::size_t index) const { return folder / names[index]; }

  /// `count` frames from `first` on.
  FrameList slice(std::size_t first, std::size_t count) const;

  FrameList reversed() const;
};

/// Whether the extension is that of a still image.
bool is_image_name(std::string_view name);

/// Whether the extension is that of a video.
bool is_video_name(std::string_view name);

/// The last number before the extension.
std::optional<std::size_t> frame_number(std::string_view name);

/// `name` without that number.
std::string without_frame_number(std::string_view name);

/// The images in `folder`, in natural order. Other files are ignored.
FrameList list_images(const std::filesystem::path& folder);

/// Removes the images that are named unlike the frames, such as `0007 (copy).jpg`, or that repeat a
/// frame in another format, and returns their names.
std::vector<std::string> take_strays(FrameList& frames);

/// `frames` with the names that their numbers skip, so that each keeps its place and reading stops
/// at the first that is missing. Nothing if there is no gap, or if most numbers do not count by
/// one, as with time stamps or every nth frame of a video.
std::optional<FrameList> with_gaps_filled(const FrameList& frames);

/// The paths in a list such as `images.txt`, one a line. Quotes around a path are dropped.
std::vector<std::string> parse_image_list(std::string_view content, std::string_view name);

/// Reads a list whose paths start at the first of `bases` that holds its first image.
/// @throws DataError if the list is empty.
FrameList read_image_list(const std::filesystem::path& list,
                          const std::vector<std::filesystem::path>& bases);

}  // namespace kcf::io
