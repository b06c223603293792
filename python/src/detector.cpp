// What kcf/_detector.py builds on.

#include "detector.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "frame.hpp"
#include "tracks.hpp"

namespace kcf::python {
namespace {

using namespace nb::literals;
using Signature = DetectorNetwork::Signature;
using Output = nb::ndarray<nb::ro, nb::c_contig>;

constexpr nb::dlpack::dtype kHalf{static_cast<std::uint8_t>(nb::dlpack::dtype_code::Float), 16, 1};

/// NumPy's array on the host, and on a GPU one that has only DLPack.
nb::object tensor_array(const Tensor& tensor) {
  const std::vector<std::size_t> shape(tensor.shape.begin(), tensor.shape.end());
  const nb::capsule owner = owning(tensor.data);
  const nb::dlpack::dtype type = tensor.is_half ? kHalf : nb::dtype<float>();
  if (!tensor.device) {
    return nb::ndarray<nb::numpy>(tensor.data.get(), 4, shape.data(), owner, nullptr, type).cast();
  }
  return nb::ndarray<nb::array_api>(tensor.data.get(), 4, shape.data(), owner, nullptr, type,
                                    nb::device::cuda::value, *tensor.device)
      .cast();
}

Tensor tensor_of(const std::string& name, const Output& output) {
  const bool on_host = output.device_type() == nb::device::cpu::value;
  return {{std::make_shared<Output>(output), const_cast<void*>(output.data())},
          {output.shape_ptr(), output.shape_ptr() + output.ndim()},
          output.dtype() == kHalf,
          on_host ? std::nullopt : std::optional(output.device_id()),
          name};
}

/// A function from an array to a list of names with arrays of single or half precision.
class FunctionNetwork : public DetectorNetwork {
 public:
  FunctionNetwork(nb::handle function, Signature signature)
      : function_(function), signature_(std::move(signature)) {}

  Signature signature() const override { return signature_; }

  std::vector<Tensor> run(const Tensor& input) override {
    const WithGil gil;
    const nb::object outputs = PythonFunction{nb::borrow(function_)}(tensor_array(input));
    std::vector<Tensor> tensors;
    for (const auto& [name, array] :
         nb::cast<std::vector<std::pair<std::string, Output>>>(outputs)) {
      tensors.push_back(tensor_of(name, array));
    }
    return tensors;
  }

 private:
  nb::handle function_;
  Signature signature_;
};

void bind_settings(nb::module_& module) {
  nb::class_<DetectorOptions>(module, "DetectorOptions")
      .def(
          "__init__",
          [](DetectorOptions* self, std::string_view layout, std::pair<int, int> size,
             const ClassNames& names, const std::vector<std::string>& classes, float min_score,
             float max_overlap, std::string_view provider, int device, int threads,
             const std::string& runtime) {
            new (self) DetectorOptions{
                parse_layout(layout), {size.first, size.second}, names,  classes, min_score,
                max_overlap,          parse_provider(provider),  device, threads, runtime};
          },
          "layout"_a, "size"_a, "names"_a, "classes"_a, "min_score"_a, "max_overlap"_a,
          "provider"_a, "device"_a, "threads"_a, "runtime"_a);
  nb::class_<Signature>(module, "Signature")
      .def(nb::init<>())
      .def_rw("batch", &Signature::batch)
      .def_rw("is_half", &Signature::is_half)
      .def_rw("device", &Signature::device, "device"_a.none())
      .def_rw("follows_frames", &Signature::follows_frames)
      .def_rw("metadata", &Signature::metadata);
  module.def("read_class_names", read_class_names, "path"_a);
  module.def("class_ids", class_ids, "classes"_a, "names"_a);
}

nb::list detect_rows(HeldDetector& self, const std::vector<FrameLike>& given) {
  std::vector<Borrowed> alive;
  std::vector<Frame> frames;
  frames.reserve(given.size());
  for (const FrameLike& frame : given) {
    frames.push_back(alive.emplace_back(borrow_frame(frame, self.device)).frame);
  }
  nb::list tables;
  for (const auto& boxes : self.detector.run([&](Detector& one) { return one.detect(frames); })) {
    tables.append(rows_of(boxes));
  }
  return tables;
}

template <typename... Arguments>
Detector made(Arguments&&... arguments) {
  const WithoutGil release;
  return Detector(std::forward<Arguments>(arguments)...);
}

}  // namespace

void bind_detector(nb::module_& module) {
  bind_settings(module);
  nb::class_<HeldDetector>(module, "Detector", "The inside of kcf.Detector.")
      .def(
          "__init__",
          [](HeldDetector* self, const std::filesystem::path& model,
             const DetectorOptions& options) {
            new (self) HeldDetector{{}, Released<Detector>(made(model, options)), options.device};
          },
          "model"_a, "options"_a)
      .def(
          "__init__",
          [](HeldDetector* self, const nb::callable& function, const Signature& signature,
             const DetectorOptions& options) {
            Detector detector =
                made(std::make_unique<FunctionNetwork>(function, signature), options);
            new (self)
                HeldDetector{function, Released<Detector>(std::move(detector)), options.device};
          },
          "function"_a, "signature"_a, "options"_a)
      .def("detect", detect_rows, "frames"_a)
      .def_prop_ro(
          "names",
          [](HeldDetector& self) { return self.detector.run(std::mem_fn(&Detector::names)); },
          "What the classes are called, by their ids.")
      .def_prop_ro(
          "layout",
          [](HeldDetector& self) {
            return to_string(self.detector.run(std::mem_fn(&Detector::layout)));
          },
          "The one that was named or found.")
      .def_prop_ro(
          "device",
          [](HeldDetector& self) { return self.detector.run(std::mem_fn(&Detector::device)); },
          "The GPU on which the network runs, or None.");
}

}  // namespace kcf::python
