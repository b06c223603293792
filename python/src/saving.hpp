#pragma once

#include <nanobind/stl/string.h>

#include <algorithm>
#include <istream>
#include <ostream>

#include "gil.hpp"
#include "kcf/load_options.hpp"
#include "tracker_class.hpp"

// `save`, `load` and pickling, for a class whose C++ object has the first two.

namespace kcf::python {

inline nb::object file_helper(const char* name) {
  return nb::module_::import_("kcf._files").attr(name);
}

/// A binary file of Python's, for the blocks that a tracker reads and writes without the GIL.
class FileBuffer : public std::streambuf {
 public:
  explicit FileBuffer(nb::handle file) : file_(file) {}

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    const WithoutGil::Interlude gil;
    PythonFunction{file_helper("write_all")}(file_, nb::bytes(bytes, size));
    return size;
  }

  std::streamsize xsgetn(char* bytes, std::streamsize size) override {
    const WithoutGil::Interlude gil;
    const nb::bytes content(PythonFunction{file_helper("read_up_to")}(file_, size));
    size = std::min(size, static_cast<std::streamsize>(content.size()));
    std::copy_n(content.c_str(), size, bytes);
    return size;
  }

  nb::handle file_;
};

template <typename T>
void save(Bound<T>& self, nb::handle file) {
  const auto write = [&self](nb::handle opened) {
    FileBuffer buffer(opened);
    std::ostream out(&buffer);
    out.exceptions(std::ios::badbit);  // which lets the file's own errors through
    self.run([&](const T& tracker) { tracker.save(out); });
  };
  PythonFunction{file_helper("write")}(file, nb::cpp_function(write));
}

template <typename T>
T read_from(nb::handle opened, const LoadOptions& where) {
  FileBuffer buffer(opened);
  std::istream in(&buffer);
  const WithoutGil release;
  return T::load(in, where);
}

template <typename T>
Bound<T>* load(nb::handle file, std::optional<std::string_view> backend, std::optional<int> device,
               std::optional<int> threads, const std::optional<std::filesystem::path>& network) {
  LoadOptions where{.device = device, .threads = threads, .network = network};
  if (backend) where.backend = parse_backend(*backend);
  std::unique_ptr<Bound<T>> loaded;
  const auto read = [&](nb::handle opened, const std::string& origin) {
    try {
      loaded = std::make_unique<Bound<T>>(read_from<T>(opened, where));
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(origin + error.what());
    }
  };
  PythonFunction{file_helper("read")}(file, nb::cpp_function(read));
  return loaded.release();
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
      .def("save", save<T>, "file"_a, nb::sig(save_signature.c_str()),
           "Writes the options and all that it has learnt to a path or a binary file.")
      .def_static("load", load<T>, "file"_a, nb::kw_only(), "backend"_a = nb::none(),
                  "device"_a = nb::none(), "threads"_a = nb::none(), "network"_a = nb::none(),
                  nb::sig(load_signature.c_str()),
                  R"(Reads what `save` wrote. The other arguments replace the saved options.

Raises:
    ValueError: The file is cut short, damaged, newer or of another class.
    Unavailable: The back end cannot run here.)")
      .def("__getstate__",
           [](Bound<T>& self) {
             const nb::object file = nb::module_::import_("io").attr("BytesIO")();
             save(self, file);
             return nb::bytes(file.attr("getvalue")());
           })
      .def("__setstate__", [](Bound<T>& self, const nb::bytes& content) {
        new (&self) Bound<T>(read_from<T>(nb::module_::import_("io").attr("BytesIO")(content), {}));
      });
}

}  // namespace kcf::python
