#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  kcf::fuzz::test({bytes, size});
  return 0;
}
