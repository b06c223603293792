#pragma once

#include <string>

namespace kcf {

/// A shared library that is installed in the folder `kcf` beside libkcf and loaded on need. It is
/// never unloaded, so objects that it made may outlive this one.
class Module {
 public:
  /// Tries to load `file`. A failure is reported by `function`.
  explicit Module(const char* file);

  /// The `extern "C"` function called `name`, of type `Function`.
  /// @throws Unavailable with the loader's reason.
  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

 private:
  void* symbol(const char* name) const;

  void* handle_ = nullptr;
  std::string failure_;
};

}  // namespace kcf
