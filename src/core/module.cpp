#include "core/module.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/text.hpp"
#include "kcf/backend.hpp"

namespace kcf {
namespace {

std::filesystem::path find_library_folder() {
  Dl_info info{};
  if (dladdr(reinterpret_cast<void*>(&version), &info) == 0) return {};
  std::error_code ignored;
  return std::filesystem::weakly_canonical(info.dli_fname, ignored).parent_path();
}

// Found at start-up, because the loader's path may be relative to a folder that the program leaves.
const std::filesystem::path& library_folder() {
  static const std::filesystem::path folder = find_library_folder();
  return folder;
}
[[maybe_unused]] const bool kFolderKnown = !library_folder().empty();

}  // namespace

Module::Module(const char* file)
    : handle_(dlopen((library_folder() / "kcf" / file).c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) failure_ = text("cannot load ", file, ": ", dlerror());
}

void* Module::symbol(const char* name) const {
  if (handle_ == nullptr) throw Unavailable(failure_);
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Unavailable(text("a module from another version: ", dlerror()));
  return address;
}

}  // namespace kcf
