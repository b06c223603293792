#include "detect/onnx_runtime.hpp"

#include <dlfcn.h>
#include <glob.h>

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "files/data_error.hpp"

namespace kcf::detect {
namespace {

constexpr std::uint32_t kApiVersion = 11;
constexpr std::uint32_t kLastMinorVersion = 60;

struct ApiBase {
  void* const* (*api)(std::uint32_t version);
  const char* (*version)();
};

void* open_matching(const std::string& pattern) {
  glob_t found{};
  void* handle = glob(pattern.c_str(), 0, nullptr, &found) == 0
                     ? dlopen(found.gl_pathv[0], RTLD_NOW | RTLD_LOCAL)
                     : nullptr;
  globfree(&found);
  return handle;
}

void* open_installed() {
  if (void* handle = dlopen("libonnxruntime.so.1", RTLD_NOW | RTLD_LOCAL)) return handle;
  // Debian puts the minor version in the name, and the loader cannot be asked for a pattern.
  for (std::uint32_t minor = kLastMinorVersion; minor >= kApiVersion; --minor) {
    const std::string name = text("libonnxruntime.so.1.", minor);
    if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) return handle;
  }
  return nullptr;
}

/// The system's, or else that of a Python on the PATH, or of the one that kcf was built with.
void* open_any() {
  if (void* handle = open_installed()) return handle;
  std::vector<std::string> packages;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    packages.push_back(folder + "/../lib/python3*/*-packages/onnxruntime");
  }
  packages.emplace_back(KCF_ONNXRUNTIME_PACKAGE);
  for (const std::string& package : packages) {
    if (!package.starts_with('/') || package.starts_with("/../")) continue;
    if (void* handle = open_matching(package + "/capi/libonnxruntime.so.1*")) return handle;
  }
  throw Unavailable(
      "an ONNX model needs ONNX Runtime, which was not found. Run `pip install onnxruntime` in the "
      "active environment, or set KCF_ONNXRUNTIME to the path of libonnxruntime.so");
}

void* open(const std::filesystem::path& library) {
  const char* chosen = std::getenv("KCF_ONNXRUNTIME");
  const std::string named = chosen != nullptr && *chosen != 0 ? chosen : library.string();
  if (named.empty()) return open_any();
  void* handle = dlopen(named.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle != nullptr) return handle;
  throw Unavailable(
      text("cannot load ONNX Runtime: ", dlerror(), "; `pip install onnxruntime` brings one"));
}

}  // namespace

OnnxRuntime::OnnxRuntime(const std::filesystem::path& library) {
  // Its official builds report to their makers, and only this stops that altogether.
  setenv("ORT_DISABLE_TELEMETRY", "1", 0);
  const auto base = reinterpret_cast<const ApiBase* (*)()>(dlsym(open(library), "OrtGetApiBase"));
  if (base != nullptr) table_ = base()->api(kApiVersion);
  if (table_ == nullptr) {
    throw Unavailable(text("the library is not ONNX Runtime 1.", kApiVersion, " or later"));
  }
  // It has one for the process, which may outlive static objects and so is never released.
  environment_ = get<void*>(Ort::CreateEnv, kFatalOnly, "kcf");
}

void OnnxRuntime::check(void* status) const {
  if (status == nullptr) return;
  const std::shared_ptr<void> owner = own(status, Ort::ReleaseStatus);
  io::fail(function<const char*, void*>(Ort::GetErrorMessage)(status));
}

}  // namespace kcf::detect
