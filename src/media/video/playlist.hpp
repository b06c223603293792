#pragma once

#include <filesystem>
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

/// Gives `visit` the file `video`, and all that it lists, through other playlists too.
void for_each_part(const std::filesystem::path& video, const OpenInputs::Visit& visit);

}  // namespace kcf::io
