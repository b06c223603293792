#pragma once

#include <filesystem>
#include <functional>
#include <system_error>

#include "core/text.hpp"
#include "files/secrets.hpp"
#include "kcf/error.hpp"

namespace kcf::io {

/// Hears of what is odd but no error, a line at a time. It may be empty.
using Notify = std::function<void(std::string_view)>;

template <typename... Pieces>
void tell(const Notify& notify, const Pieces&... pieces) {
  if (notify) notify(text(pieces...));
}

/// Throws `DataError` with the joined pieces.
template <typename... Pieces>
[[noreturn]] void fail(const Pieces&... pieces) {
  throw DataError(text(pieces...));
}

/// Throws "cannot `verb` `path`: ", followed by the system's words for `error`.
[[noreturn]] inline void fail_on_file(const char* verb, const std::filesystem::path& path,
                                      int error) {
  throw DataError(text("cannot ", verb, " ", without_password(path.string()), ": ",
                       std::generic_category().message(error)),
                  error);
}

}  // namespace kcf::io
