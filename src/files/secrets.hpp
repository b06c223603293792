#pragma once

#include <string>
#include <string_view>

// URLs as messages and files may show them.

namespace kcf::io {

/// `url` with `***` for its user part, and for all from its first parameter on, be that in the
/// query or in the path. If its host cannot be told from those, only the scheme is left. A word
/// that is no URL stays as it is.
std::string without_password(std::string_view url);

/// The same for every URL in `message`.
std::string without_passwords(std::string_view message);

/// What is shown of a URL's host, port and path.
std::string url_location(std::string_view url);

}  // namespace kcf::io
