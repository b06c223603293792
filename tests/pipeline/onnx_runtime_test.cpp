// What kcf states of ONNX Runtime's C API, against that library's own header.

#include "detect/onnx_runtime.hpp"

#include <gtest/gtest.h>

#include <cstddef>
#include <optional>

#if __has_include(<onnxruntime/onnxruntime_c_api.h>)
#include <onnxruntime/onnxruntime_c_api.h>
#endif

namespace kcf::detect {
namespace {

#ifdef ORT_API_VERSION
/// The compiler warns of a function that is missing here.
std::optional<std::size_t> place_in_header(Ort function) {
#define KCF_PLACE(name) \
  case Ort::name:       \
    return offsetof(OrtApi, name) / sizeof(void*)
  switch (function) {
    KCF_PLACE(GetErrorMessage);
    KCF_PLACE(CreateEnv);
    KCF_PLACE(CreateSession);
    KCF_PLACE(Run);
    KCF_PLACE(CreateSessionOptions);
    KCF_PLACE(SetSessionLogSeverityLevel);
    KCF_PLACE(SetIntraOpNumThreads);
    KCF_PLACE(SessionGetInputCount);
    KCF_PLACE(SessionGetOutputCount);
    KCF_PLACE(SessionGetInputTypeInfo);
    KCF_PLACE(SessionGetInputName);
    KCF_PLACE(SessionGetOutputName);
    KCF_PLACE(CreateTensorWithDataAsOrtValue);
    KCF_PLACE(GetTensorMutableData);
    KCF_PLACE(CastTypeInfoToTensorInfo);
    KCF_PLACE(GetTensorElementType);
    KCF_PLACE(GetDimensionsCount);
    KCF_PLACE(GetDimensions);
    KCF_PLACE(GetTensorTypeAndShape);
    KCF_PLACE(CreateMemoryInfo);
    KCF_PLACE(AllocatorFree);
    KCF_PLACE(GetAllocatorWithDefaultOptions);
    KCF_PLACE(ReleaseStatus);
    KCF_PLACE(ReleaseMemoryInfo);
    KCF_PLACE(ReleaseSession);
    KCF_PLACE(ReleaseValue);
    KCF_PLACE(ReleaseTypeInfo);
    KCF_PLACE(ReleaseTensorTypeAndShapeInfo);
    KCF_PLACE(ReleaseSessionOptions);
    KCF_PLACE(SessionGetModelMetadata);
    KCF_PLACE(ModelMetadataLookupCustomMetadataMap);
    KCF_PLACE(ReleaseModelMetadata);
    KCF_PLACE(AddSessionConfigEntry);
    KCF_PLACE(SessionOptionsAppendExecutionProvider_TensorRT_V2);
    KCF_PLACE(CreateTensorRTProviderOptions);
    KCF_PLACE(UpdateTensorRTProviderOptions);
    KCF_PLACE(ReleaseTensorRTProviderOptions);
    KCF_PLACE(SessionOptionsAppendExecutionProvider_CUDA_V2);
    KCF_PLACE(CreateCUDAProviderOptions);
    KCF_PLACE(UpdateCUDAProviderOptions);
    KCF_PLACE(ReleaseCUDAProviderOptions);
  }
#undef KCF_PLACE
  return std::nullopt;
}
#endif

TEST(OnnxRuntime, HasEachFunctionWhereItsHeaderSays) {
#ifdef ORT_API_VERSION
  int checked = 0;
  for (std::size_t place = 0; place < sizeof(OrtApi) / sizeof(void*); ++place) {
    const std::optional<std::size_t> real = place_in_header(static_cast<Ort>(place));
    if (!real) continue;
    EXPECT_EQ(place, *real);
    ++checked;
  }
  EXPECT_EQ(checked, 41);
  EXPECT_EQ(OnnxRuntime::kFatalOnly, ORT_LOGGING_LEVEL_FATAL);
#else
  GTEST_SKIP() << "libonnxruntime-dev is not installed";
#endif
}

}  // namespace
}  // namespace kcf::detect
