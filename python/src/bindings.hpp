#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "gil.hpp"

namespace kcf::python {

namespace nb = nanobind;

/// A library object that works without the GIL. Python threads that share it take turns.
template <typename T>
class Released {
 public:
  template <typename... Arguments>
  explicit Released(const Arguments&... arguments) : object_(make(arguments...)) {}
  explicit Released(T&& object) : object_(std::move(object)) {}

  /// Returns a copy of what `work(object)` does. It may touch Python only in an `Interlude`.
  template <typename Work>
  auto run(const Work& work) {
    const WithoutGil release;
    return run_released(work);
  }

  /// The same on a thread that does not have the GIL.
  template <typename Work>
  auto run_released(const Work& work) {
    const std::scoped_lock lock(mutex_);
    // A signal's handler may run while a file is written.
    if (is_working_)
      throw std::runtime_error("it cannot be used from within its own call, such as save");
    is_working_ = true;
    const std::unique_ptr<bool, Lower> until_done(&is_working_);
    return work(object_);
  }

  /// Empties an optional object for its owner's destructor, when no call can be under way.
  void discard() {
    const WithoutGil release;
    object_.reset();
  }

 private:
  struct Lower {
    void operator()(bool* flag) const { *flag = false; }
  };

  template <typename... Arguments>
  static T make(const Arguments&... arguments) {
    const WithoutGil release;
    return T(arguments...);
  }

  T object_;
  std::recursive_mutex mutex_;
  bool is_working_ = false;
};

/// Keeps `owner` for as long as an array has this.
template <typename Owner>
nb::capsule owning(Owner owner) {
  return {new Owner(std::move(owner)),
          [](void* held) noexcept { delete static_cast<Owner*>(held); }};
}

void bind_detector(nb::module_& module);
void bind_pipeline(nb::module_& module);
void bind_frame(nb::module_& module);
void bind_tracking(nb::module_& module);
void bind_mot(nb::module_& module);
void bind_video(nb::module_& module);
void bind_labels(nb::module_& module);
void bind_vision(nb::module_& module);

}  // namespace kcf::python
