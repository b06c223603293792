#pragma once

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include "bindings.hpp"
#include "core/kernel_names.hpp"
#include "core/text.hpp"
#include "frame.hpp"
#include "kcf/options.hpp"

// What every tracker's class has: a constructor that takes the options, and calls on frames.

namespace kcf::python {

template <typename T>
struct Bound : Released<T> {
  explicit Bound(const Options& options) : Released<T>(options), device(options.device) {}
  explicit Bound(T&& loaded)
      : Released<T>(std::move(loaded)),
        device(this->run([](const T& tracker) { return tracker.options().device; })) {}

  /// Runs `work(tracker, frame)` without the GIL.
  template <typename Work>
  auto run_on(nb::handle frame, const Work& work) {
    const Borrowed borrowed = borrow_frame(frame, device);
    return this->run([&](T& tracker) { return work(tracker, borrowed.frame); });
  }

  int device;
};

template <typename T>
void construct(Bound<T>* self, std::string_view preset, std::string_view backend, bool long_term,
               bool follow_camera, int threads, int device, std::optional<std::string_view> kernel,
               std::optional<std::pair<int, int>> patch_size, std::optional<float> learning_rate,
               std::optional<bool> rotation, std::optional<float> lost_threshold,
               const std::optional<std::filesystem::path>& network,
               std::optional<int> network_interval) {
  Options options(parse_preset(preset));
  options.backend = parse_backend(backend);
  options.long_term = long_term;
  options.follow_camera = follow_camera;
  options.threads = threads;
  options.device = device;
  if (kernel) options.kernel = parse_name<Kernel>(*kernel, kKernelNames, "kernel");
  if (patch_size) options.patch_size = {patch_size->first, patch_size->second};
  options.learning_rate = learning_rate.value_or(options.learning_rate);
  options.rotation = rotation.value_or(options.rotation);
  options.lost_threshold = lost_threshold.value_or(options.lost_threshold);
  options.network = network.value_or(options.network);
  options.network_interval = network_interval.value_or(options.network_interval);
  new (self) Bound<T>(options);
}

template <typename T>
nb::class_<Bound<T>> bind_tracker_class(nb::module_& module, const char* name, const char* doc) {
  using namespace nb::literals;
  return nb::class_<Bound<T>>(module, name, doc)
      .def("__init__", construct<T>, "preset"_a = "standard", "backend"_a = "cpu",
           "long_term"_a = false, nb::kw_only(), "follow_camera"_a = false, "threads"_a = 0,
           "device"_a = 0, "kernel"_a = nb::none(), "patch_size"_a = nb::none(),
           "learning_rate"_a = nb::none(), "rotation"_a = nb::none(),
           "lost_threshold"_a = nb::none(), "network"_a = nb::none(),
           "network_interval"_a = nb::none(),
           R"(An option left as None takes the preset's value.

Args:
    preset: "classic", "standard", "accurate" or "hybrid".
    backend: "cpu", "opencv", "fftw", "cufft", "cuda" or "automatic".
    long_term: Whether to search the whole frame for lost targets.
    follow_camera: Whether that search also makes up for jerks of the camera.
    threads: CPU threads that share the targets; 0 means all cores.
    device: The GPU to use, as CUDA numbers them.
    kernel: "gaussian" or "linear".
    patch_size: The (width, height) in pixels that each search window is resampled to.
    learning_rate: Weight of the newest frame in the model, in (0, 1].
    rotation: Whether to follow turns in the image plane.
    lost_threshold: The confidence below which a target is lost; 0 means never.
    network: For "hybrid", the folder with NanoTrack's backbone.onnx and head.onnx.
    network_interval: For "hybrid", the most frames between a target's network passes.

Raises:
    ValueError: An option is wrong.
    Unavailable: The back end cannot run here.)");
}

}  // namespace kcf::python
