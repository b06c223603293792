#include "io/warning.hpp"

#include <cerrno>
#include <cstdio>

namespace kcf::io {

void warn(std::string_view message) {
  std::fprintf(stderr, "%s: %.*s\n", program_invocation_short_name,
               static_cast<int>(message.size()), message.data());
}

}  // namespace kcf::io
