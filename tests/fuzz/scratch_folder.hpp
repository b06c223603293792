#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "fuzz.hpp"

namespace kcf::fuzz {

/// For readers that take only files.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "kcf-fuzz-XXXXXX";
    check(::mkdtemp(name.data()) != nullptr, "a folder can be made");
    root_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  std::filesystem::path put(const std::string& name, std::string_view content) const {
    std::ofstream(root_ / name, std::ios::binary) << content;
    return root_ / name;
  }

 private:
  std::filesystem::path root_;
};

}  // namespace kcf::fuzz
