#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "kcf/backend.hpp"
#include "kcf/error.hpp"

namespace kcf::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidArgument& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const DataError& error) {
    // With the system's number it becomes a FileNotFoundError, for example.
    const nb::object message = nb::steal(PyUnicode_DecodeFSDefault(error.what()));
    PyErr_SetObject(PyExc_OSError, (error.code() != 0 ? nb::make_tuple(error.code(), message)
                                                      : nb::make_tuple(message))
                                       .ptr());
  } catch (const OutOfMemory& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  }
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for (const Backend backend : available_backends()) names.emplace_back(to_string(backend));
  return names;
}

void bind(nb::module_& module) {
  WithoutGil::finish_before_exit();
  nb::register_exception_translator(translate);
  nb::exception<Unavailable>(module, "Unavailable", PyExc_RuntimeError).doc() =
      "The back end that was asked for cannot run in this build or on this machine.";

  module.def("version", version, "The library's version, as major.minor.patch.");
  module.def("available_backends", backend_names, nb::call_guard<WithoutGil>(),
             "The back ends that can run here. Loads CUDA to find out.");
  bind_frame(module);
  bind_video(module);
  bind_labels(module);
  bind_tracking(module);
  bind_mot(module);
  bind_detector(module);
  bind_pipeline(module);
  bind_vision(module);
}

}  // namespace
}  // namespace kcf::python

NB_MODULE(_kcf, module) {
  // Objects that a program still holds when it exits are no reason to print.
  nanobind::set_leak_warnings(false);
  kcf::python::bind(module);
}
