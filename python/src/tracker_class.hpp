#pragma once

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include "bindings.hpp"
#include "core/text.hpp"
#include "frame.hpp"
#include "options.hpp"

// What every tracker's class has: a constructor that takes the options, and calls on frames.

namespace kcf::python {

inline int device_of(const Options& options) { return options.device; }
inline int device_of(const mot::Options& options) { return options.filter.device; }

template <typename T>
struct Bound : Released<T> {
  /// From its options, or from a tracker that was loaded.
  template <typename From>
  requires std::constructible_from<T, From>
  explicit Bound(From&& from)
      : Released<T>(std::forward<From>(from)),
        device(this->run([](const T& tracker) { return device_of(tracker.options()); })) {}

  /// Runs `work(tracker, frame)` without the GIL.
  template <typename Work>
  auto run_on(nb::handle frame, const Work& work) {
    const Borrowed borrowed = borrow_frame(frame, device);
    return this->run([&](T& tracker) { return work(tracker, borrowed.frame); });
  }

  int device;
};

template <typename T>
nb::class_<Bound<T>> bind_tracker_class(nb::module_& module, const char* name, const char* doc) {
  using namespace nb::literals;
  constexpr bool kOfTracks = std::is_same_v<T, mot::Tracker>;
  const auto construct = [](Bound<T>* self, std::string_view preset, nb::handle backend,
                            nb::handle long_term, const nb::kwargs& keywords) {
    keywords["backend"] = backend;
    keywords["long_term"] = long_term;
    const mot::Options options = options_from(preset, keywords, kOfTracks);
    if constexpr (kOfTracks) {
      new (self) Bound<T>(options);
    } else {
      new (self) Bound<T>(options.filter);
    }
  };
  return nb::class_<Bound<T>>(module, name, doc)
      .def("__init__", construct, "preset"_a = "standard", "backend"_a = nb::none(),
           "long_term"_a = nb::none(), "options"_a,
           nb::sig(constructor_signature(kOfTracks).c_str()), constructor_doc(kOfTracks).c_str());
}

}  // namespace kcf::python
