#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "files/secrets.hpp"

// The words that name a camera or a stream.

namespace kcf::io {

/// Whether `word` starts with a scheme and `://`.
bool is_url(std::string_view word);

/// @throws InvalidArgument unless the URL's scheme is that of a stream or a download.
void check_scheme(std::string_view url);

/// The V4L2 device that `word` names by its path, or by its number if no file has that name.
std::optional<std::string> camera_device(const std::string& word);

/// Whether `word` is a URL or a camera, and so no file.
inline bool is_stream(const std::string& word) { return is_url(word) || camera_device(word); }

}  // namespace kcf::io
