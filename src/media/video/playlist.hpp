#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "files/guard.hpp"

// The files that a playlist makes FFmpeg read. It opens them one at a time, and some unseen, which
// is too late to keep an output off them.

namespace kcf::io {

/// Every word of an HLS, ffconcat or DASH playlist that may name a part, with %d for a number in a
/// DASH template. None if `content` is no such playlist.
std::vector<std::string> parse_playlist(std::string_view content);

/// How long an HLS playlist says that its last segment is, if that is the one at `url`. Nothing if
/// the length may be rounded beyond milliseconds, or is of the only segment, where recorders count
/// from their own clock's start.
std::optional<double> seconds_of_last_segment(std::string_view content, std::string_view url);

/// Gives `visit` the file `video`, and all that it lists, through other playlists too.
void for_each_part(const std::filesystem::path& video, const OpenInputs::Visit& visit);

}  // namespace kcf::io
