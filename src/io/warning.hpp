#pragma once

#include <string_view>

namespace kcf::io {

/// Writes a line to standard error, after the program's name and without the passwords of URLs.
/// Any thread may call it.
void warn(std::string_view message);

}  // namespace kcf::io
