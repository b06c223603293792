#include "detect/onnx_network.hpp"

#include <algorithm>
#include <cerrno>

#include "core/cores.hpp"
#include "detect/onnx_runtime.hpp"
#include "files/data_error.hpp"
#include "files/file.hpp"

namespace kcf {

Provider parse_provider(std::string_view name) {
  return parse_name<Provider>(name, std::array{"auto", "cpu", "cuda", "tensorrt"}, "provider");
}

namespace detect {
namespace {

using Object = std::shared_ptr<void>;
using Shape = std::vector<std::int64_t>;

/// ONNX's numbers for the types of elements.
enum Element { kFloat = 1, kInt64 = 7, kHalf = 10 };

/// The calls that add one provider.
struct ProviderCalls {
  const char* name;
  Ort create;
  Ort update;
  Ort append;
  Ort release;
};

constexpr ProviderCalls kCuda{
    "CUDA", Ort::CreateCUDAProviderOptions, Ort::UpdateCUDAProviderOptions,
    Ort::SessionOptionsAppendExecutionProvider_CUDA_V2, Ort::ReleaseCUDAProviderOptions};
constexpr ProviderCalls kTensorRt{
    "TensorRT", Ort::CreateTensorRTProviderOptions, Ort::UpdateTensorRTProviderOptions,
    Ort::SessionOptionsAppendExecutionProvider_TensorRT_V2, Ort::ReleaseTensorRTProviderOptions};

/// An input or an output. A free side is negative.
struct Port {
  std::string name;
  int element = 0;
  Shape shape;
};

class OnnxNetwork : public DetectorNetwork {
 public:
  OnnxNetwork(const std::filesystem::path& model, const DetectorOptions& options)
      : ort_(options.runtime) {
    signature_.name = model.string();
    try {
      open(options, options.provider);
    } catch (const Error&) {
      if (options.provider != Provider::automatic) throw;
      open(options, Provider::cpu);
    }
    read_inputs();
    const auto count = ort_.get<std::size_t>(Ort::SessionGetOutputCount, session_.get());
    for (std::size_t i = 0; i < count; ++i) {
      outputs_.push_back(string_of(Ort::SessionGetOutputName, session_.get(), i, allocator()));
    }
    const Object metadata = ort_.own(ort_.get<void*>(Ort::SessionGetModelMetadata, session_.get()),
                                     Ort::ReleaseModelMetadata);
    for (const char* key : {"names", "task", "imgsz", "stride", "head", "description", "end2end"}) {
      const std::string value =
          string_of(Ort::ModelMetadataLookupCustomMetadataMap, metadata.get(), allocator(), key);
      if (!value.empty()) signature_.metadata[key] = value;
    }
  }

  Signature signature() const override { return signature_; }

  std::vector<Tensor> run(const Tensor& input) override {
    try {
      return outputs_for(input);
    } catch (const DataError& error) {
      io::fail("cannot run ", signature_.name, ": ", error.what());
    }
  }

 private:
  void* allocator() const { return ort_.get<void*>(Ort::GetAllocatorWithDefaultOptions); }

  template <typename... Arguments>
  std::string string_of(Ort function, Arguments... arguments) const {
    char* letters = ort_.get<char*>(function, arguments...);
    if (letters == nullptr) return "";
    std::string copy = letters;
    ort_.call(Ort::AllocatorFree, allocator(), letters);
    return copy;
  }

  void add_provider(const ProviderCalls& calls, void* settings, int device) const {
    try {
      const Object own = ort_.own(ort_.get<void*>(calls.create), calls.release);
      const std::string number = std::to_string(device);
      const char* key = "device_id";
      const char* value = number.c_str();
      ort_.call(calls.update, own.get(), &key, &value, std::size_t{1});
      ort_.call(calls.append, settings, own.get());
    } catch (const DataError& error) {
      throw Unavailable(text("ONNX Runtime's provider for ", calls.name, " does not start; it is ",
                             "in the package onnxruntime-gpu: ", error.what()));
    }
  }

  void open(const DetectorOptions& options, Provider provider) {
    const Object settings =
        ort_.own(ort_.get<void*>(Ort::CreateSessionOptions), Ort::ReleaseSessionOptions);
    ort_.call(Ort::SetSessionLogSeverityLevel, settings.get(), OnnxRuntime::kFatalOnly);
    ort_.call(Ort::SetIntraOpNumThreads, settings.get(), thread_count(options.threads));
    // A thread that spins takes its core from the decoder and the tracker.
    ort_.call(Ort::AddSessionConfigEntry, settings.get(), "session.intra_op.allow_spinning", "0");
    if (provider == Provider::tensorrt) add_provider(kTensorRt, settings.get(), options.device);
    if (provider != Provider::cpu) add_provider(kCuda, settings.get(), options.device);
    try {
      session_ = ort_.own(ort_.get<void*>(Ort::CreateSession, ort_.environment(),
                                          signature_.name.c_str(), settings.get()),
                          Ort::ReleaseSession);
    } catch (const DataError& error) {
      io::fail("cannot read ", signature_.name, " as an ONNX model: ", error.what());
    }
    if (provider != Provider::cpu) signature_.device = options.device;
  }

  Port port_of(std::string name, const void* info) const {
    if (info == nullptr) return {std::move(name), 0, {}};
    Shape shape(ort_.get<std::size_t>(Ort::GetDimensionsCount, info));
    ort_.call(Ort::GetDimensions, info, shape.data(), shape.size());
    return {std::move(name), ort_.get<int>(Ort::GetTensorElementType, info), shape};
  }

  void read_inputs() {
    const auto count = ort_.get<std::size_t>(Ort::SessionGetInputCount, session_.get());
    for (std::size_t i = 0; i < count; ++i) {
      const Object type = ort_.own(ort_.get<void*>(Ort::SessionGetInputTypeInfo, session_.get(), i),
                                   Ort::ReleaseTypeInfo);
      Port port = port_of(string_of(Ort::SessionGetInputName, session_.get(), i, allocator()),
                          ort_.get<const void*>(Ort::CastTypeInfoToTensorInfo, type.get()));
      const bool is_mask =
          port.name == "pixel_mask" && port.element == kInt64 && port.shape.size() == 3;
      const bool is_picture = image_.name.empty() && port.shape.size() == 4 &&
                              (port.shape[1] == 3 || port.shape[1] < 0) &&
                              (port.element == kFloat || port.element == kHalf);
      if (!is_picture && !is_mask) {
        io::fail(signature_.name, " is no detector that kcf knows: it has the input '", port.name,
                 "', and only one of [pictures, 3, height, width] in floats was expected");
      }
      (is_mask ? mask_ : image_) = std::move(port);
    }
    if (image_.name.empty()) io::fail(signature_.name, " has no input for pictures");
    const auto side = [&](int axis) { return cv::saturate_cast<int>(image_.shape[axis]); };
    signature_.batch = std::max(side(0), 0);
    signature_.size = {side(3), side(2)};
    signature_.is_half = image_.element == kHalf;
  }

  Object value_of(void* data, const Shape& shape, int element, std::optional<int> device) const {
    std::size_t bytes = element == kInt64 ? 8 : element == kFloat ? 4 : 2;
    for (const std::int64_t side : shape) bytes *= side;
    const Object memory = ort_.own(
        ort_.get<void*>(Ort::CreateMemoryInfo, device ? "Cuda" : "Cpu", 0, device.value_or(0), 0),
        Ort::ReleaseMemoryInfo);
    return ort_.own(ort_.get<void*>(Ort::CreateTensorWithDataAsOrtValue, memory.get(), data, bytes,
                                    shape.data(), shape.size(), element),
                    Ort::ReleaseValue);
  }

  /// DETR's mask says that no pixel is padding.
  Object mask_for(const Tensor& input) {
    Shape shape{input.shape[0], input.shape[2], input.shape[3]};
    for (const int axis : {1, 2})
      shape[axis] = mask_.shape[axis] > 0 ? mask_.shape[axis] : shape[axis];
    ones_.resize(shape[0] * shape[1] * shape[2], 1);
    return value_of(ones_.data(), shape, kInt64, std::nullopt);
  }

  std::vector<Tensor> outputs_for(const Tensor& input) {
    const Object image = value_of(input.data.get(), input.shape, image_.element, input.device);
    const Object mask = mask_.name.empty() ? nullptr : mask_for(input);
    const std::array inputs{image.get(), mask.get()};
    const std::array input_names{image_.name.c_str(), mask_.name.c_str()};
    std::vector<const char*> names(outputs_.size());
    std::ranges::transform(outputs_, names.begin(), &std::string::c_str);
    std::vector<void*> results(names.size());
    ort_.call(Ort::Run, session_.get(), static_cast<void*>(nullptr), input_names.data(),
              inputs.data(), std::size_t{mask ? 2U : 1U}, names.data(), names.size(),
              results.data());
    std::vector<Object> values;
    values.reserve(results.size());
    for (void* result : results) values.push_back(ort_.own(result, Ort::ReleaseValue));

    std::vector<Tensor> tensors;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Object info = ort_.own(ort_.get<void*>(Ort::GetTensorTypeAndShape, results[i]),
                                   Ort::ReleaseTensorTypeAndShapeInfo);
      const Port port = port_of(outputs_[i], info.get());
      if (port.element != kFloat && port.element != kHalf) continue;
      tensors.push_back({{values[i], ort_.get<void*>(Ort::GetTensorMutableData, results[i])},
                         port.shape,
                         port.element == kHalf,
                         std::nullopt,
                         port.name});
    }
    return tensors;
  }

  OnnxRuntime ort_;
  Object session_;
  Signature signature_;
  Port image_;
  Port mask_;
  std::vector<std::string> outputs_;
  std::vector<std::int64_t> ones_;
};

}  // namespace

std::unique_ptr<DetectorNetwork> load_onnx(const std::filesystem::path& model,
                                           const DetectorOptions& options) {
  if (!io::is_file(model)) io::fail_on_file("read", model, io::is_folder(model) ? EISDIR : ENOENT);
  if (model.extension() == ".pt" || model.extension() == ".pth") {
    io::fail(model.string(), " holds PyTorch's weights, and an ONNX model was expected. For one ",
             "of Ultralytics, run `yolo export format=onnx model=", model.string(), "`");
  }
  return std::make_unique<OnnxNetwork>(model, options);
}

}  // namespace detect
}  // namespace kcf
