#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

// ONNX Runtime's C API is a table of functions to which each version only appends. Debian 12 and
// the wheels have no header for it, so the places of the few that kcf calls are stated here.

namespace kcf::detect {

enum class Ort : std::size_t {
  GetErrorMessage = 2,
  CreateEnv = 3,
  CreateSession = 7,
  Run = 9,
  CreateSessionOptions = 10,
  SetSessionLogSeverityLevel = 22,
  SetIntraOpNumThreads = 24,
  SessionGetInputCount = 30,
  SessionGetOutputCount = 31,
  SessionGetInputTypeInfo = 33,
  SessionGetInputName = 36,
  SessionGetOutputName = 37,
  CreateTensorWithDataAsOrtValue = 49,
  GetTensorMutableData = 51,
  CastTypeInfoToTensorInfo = 55,
  GetTensorElementType = 60,
  GetDimensionsCount = 61,
  GetDimensions = 62,
  GetTensorTypeAndShape = 65,
  CreateMemoryInfo = 68,
  AllocatorFree = 76,
  GetAllocatorWithDefaultOptions = 78,
  ReleaseStatus = 93,
  ReleaseMemoryInfo = 94,
  ReleaseSession = 95,
  ReleaseValue = 96,
  ReleaseTypeInfo = 98,
  ReleaseTensorTypeAndShapeInfo = 99,
  ReleaseSessionOptions = 100,
  SessionGetModelMetadata = 111,
  ModelMetadataLookupCustomMetadataMap = 116,
  ReleaseModelMetadata = 118,
  AddSessionConfigEntry = 130,
  SessionOptionsAppendExecutionProvider_TensorRT_V2 = 170,
  CreateTensorRTProviderOptions = 171,
  UpdateTensorRTProviderOptions = 172,
  ReleaseTensorRTProviderOptions = 174,
  SessionOptionsAppendExecutionProvider_CUDA_V2 = 204,
  CreateCUDAProviderOptions = 205,
  UpdateCUDAProviderOptions = 206,
  ReleaseCUDAProviderOptions = 208,
};

/// ONNX Runtime's library, which is never unloaded. Its objects are all `void*`, and its
/// enumerations `int`.
class OnnxRuntime {
 public:
  /// The level of its log at which it prints nothing.
  static constexpr int kFatalOnly = 4;

  /// Loads `library`, or looks for one if that is empty.
  /// @throws Unavailable saying what to install.
  explicit OnnxRuntime(const std::filesystem::path& library);

  void* environment() const { return environment_; }

  /// Calls a function that returns a status. The arguments must have its own types.
  /// @throws DataError with its message.
  template <typename... Arguments>
  void call(Ort name, Arguments... arguments) const {
    check(function<void*, Arguments...>(name)(arguments...));
  }

  /// The same for a function whose last argument receives a `Result`.
  template <typename Result, typename... Arguments>
  Result get(Ort name, Arguments... arguments) const {
    Result result{};
    call(name, arguments..., &result);
    return result;
  }

  std::shared_ptr<void> own(void* object, Ort release) const {
    return {object, function<void, void*>(release)};
  }

 private:
  template <typename Result, typename... Arguments>
  auto function(Ort name) const -> Result (*)(Arguments...) {
    return reinterpret_cast<Result (*)(Arguments...)>(table_[static_cast<std::size_t>(name)]);
  }

  void check(void* status) const;

  void* const* table_ = nullptr;
  void* environment_ = nullptr;
};

}  // namespace kcf::detect
