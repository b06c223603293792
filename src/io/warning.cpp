#include "io/warning.hpp"

#include <cerrno>
#include <cstdio>

#include "io/address.hpp"

namespace kcf::io {

void warn(std::string_view message) {
  std::fprintf(stderr, "%s: %s\n", program_invocation_short_name,
               without_passwords(message).c_str());
}

}  // namespace kcf::io
