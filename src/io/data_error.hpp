#pragma once

#include <filesystem>
#include <system_error>

#include "core/text.hpp"
#include "kcf/error.hpp"

namespace kcf::io {

/// A file or stream that cannot be read, understood or written.
class DataError : public Error {
 public:
  using Error::Error;
};

/// Throws `DataError` with the joined pieces.
template <typename... Pieces>
[[noreturn]] void fail(const Pieces&... pieces) {
  throw DataError(text(pieces...));
}

/// Throws "cannot `verb` `path`: ", followed by the system's words for `error`.
[[noreturn]] inline void fail_on_file(const char* verb, const std::filesystem::path& path,
                                      int error) {
  fail("cannot ", verb, " ", path.string(), ": ", std::generic_category().message(error));
}

}  // namespace kcf::io
