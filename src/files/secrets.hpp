#pragma once

#include <string>
#include <string_view>

// URLs as messages and files may show them.

namespace kcf::io {

/// `url` with `***` for its user part and for all after its host and port, since a path may be a
/// stream's key. If its host cannot be told from those, only the scheme is left. A word
/// that is no URL stays as it is.
std::string without_password(std::string_view url);

/// The same for every URL in `message`.
std::string without_passwords(std::string_view message);

/// The same for one of a run's inputs, which may differ only in what is hidden. So all but the
/// first get their number.
std::string shown_input(std::string_view url, std::size_t position);

/// Whether `word` is a URL in which those functions have left a mark.
bool is_shown_url(std::string_view word);

/// What is shown of a URL's host and port.
std::string url_host(std::string_view url);

}  // namespace kcf::io
