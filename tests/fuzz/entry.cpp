#include "fuzz.hpp"
#include "io/warning.hpp"

// Warnings would flood the log.
void kcf::io::warn(std::string_view message) {
  fuzz::check(!message.empty(), "a warning has a message");
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  kcf::fuzz::test({bytes, size});
  return 0;
}
