#pragma once

#include <memory>

#include "kcf/export.hpp"
#include "kcf/stream.hpp"

namespace kcf {

/// For work that another library queues: a stream that does not wait for the default one.
struct GpuStream {
  void* context;  ///< The `CUcontext` of its GPU, which the trackers use too.
  Stream stream;
  int device;
};

/// @throws Unavailable unless the GPU `device` can run this build's kernels.
std::shared_ptr<const GpuStream> make_gpu_stream(int device);

/// Its part in the CUDA module.
extern "C" KCF_API void kcf_cuda_new_stream(int device, std::shared_ptr<const GpuStream>& made);

}  // namespace kcf
