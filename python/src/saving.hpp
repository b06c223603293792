#pragma once

#include <nanobind/stl/string.h>

#include <sstream>

#include "gil.hpp"
#include "kcf/load_options.hpp"
#include "tracker_class.hpp"

// `save`, `load` and pickling, for a class whose C++ object has the first two.

namespace kcf::python {

inline nb::object file_helper(const char* name) {
  return nb::module_::import_("kcf._files").attr(name);
}

template <typename T>
nb::bytes saved_bytes(Bound<T>& self) {
  const std::string content = self.run([](const T& tracker) {
    std::ostringstream out;
    tracker.save(out);
    return std::move(out).str();
  });
  return nb::bytes(content.data(), content.size());
}

template <typename T>
T from_bytes(const nb::bytes& content, const LoadOptions& where) {
  std::istringstream in(std::string(content.c_str(), content.size()));
  const WithoutGil release;
  return T::load(in, where);
}

template <typename T>
Bound<T>* load(nb::handle file, std::optional<std::string_view> backend, std::optional<int> device,
               std::optional<int> threads, const std::optional<std::filesystem::path>& network) {
  LoadOptions where{.device = device, .threads = threads, .network = network};
  if (backend) where.backend = parse_backend(*backend);
  const auto [content, origin] =
      nb::cast<std::pair<nb::bytes, std::string>>(file_helper("read")(file));
  try {
    return new Bound<T>(from_bytes<T>(content, where));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(origin + error.what());
  }
}

template <typename T>
nb::class_<Bound<T>> bind_saving(nb::class_<Bound<T>> bound) {
  using namespace nb::literals;
  constexpr const char* kFile = "file: str | os.PathLike[str] | typing.BinaryIO";
  const std::string save_signature = text("def save(self, ", kFile, ") -> None");
  const std::string load_signature =
      text("def load(", kFile,
           ", *, backend: str | None = None, device: int | None = None, threads: int | None = "
           "None, network: str | os.PathLike[str] | None = None) -> ",
           nb::cast<std::string>(bound.attr("__name__")));
  return bound
      .def(
          "save",
          [](Bound<T>& self, nb::handle file) { file_helper("write")(file, saved_bytes(self)); },
          "file"_a, nb::sig(save_signature.c_str()),
          "Writes the options and all that it has learnt to a path or a binary file.")
      .def_static("load", load<T>, "file"_a, nb::kw_only(), "backend"_a = nb::none(),
                  "device"_a = nb::none(), "threads"_a = nb::none(), "network"_a = nb::none(),
                  nb::sig(load_signature.c_str()),
                  R"(Reads what `save` wrote. The other arguments replace the saved options.

Raises:
    ValueError: The file is cut short, damaged, newer or of another class.
    Unavailable: The back end cannot run here.)")
      .def("__getstate__", saved_bytes<T>)
      .def("__setstate__", [](Bound<T>& self, const nb::bytes& content) {
        new (&self) Bound<T>(from_bytes<T>(content, {}));
      });
}

}  // namespace kcf::python
