#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "files/data_error.hpp"
#include "files/file.hpp"
#include "support/environment.hpp"

namespace kcf::io {

/// Gives a test an empty folder, whose name has a space and Chinese characters in it.
class WithScratchFolder : public testing::Test {
 protected:
  WithScratchFolder() {
    std::string name = testing::TempDir() + "kcf 跟踪 XXXXXX";
    if (mkdtemp(name.data()) == nullptr) fail_on_file("create", name, errno);
    root_ = name;
  }
  ~WithScratchFolder() override { std::filesystem::remove_all(root_); }

  std::filesystem::path at(const std::string& name) const { return root_ / name; }

  std::filesystem::path put(const std::string& name, std::string_view content = "") const {
    write_file(at(name), content);
    return at(name);
  }

 private:
  std::filesystem::path root_;
};

template <typename... Words>
auto refused_naming(const Words&... words) {
  return test::throws_naming<DataError>(words...);
}

}  // namespace kcf::io
