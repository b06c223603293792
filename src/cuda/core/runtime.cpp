#include "cuda/core/runtime.hpp"

#include <cuda.h>

#include <cstring>
#include <map>
#include <mutex>

#include "core/gpu_stream.hpp"
#include "core/text.hpp"
#include "cuda/core/streams.hpp"

namespace kcf {
namespace gpu {
namespace {

/// A function of the driver, which the module does not link.
#define KCF_DRIVER(name) driver_function<decltype(name)>(#name)

template <typename Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault), name);
#else
  check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), name);
#endif
  return reinterpret_cast<Function*>(function);
}

// The runtime can only leave a GPU by choosing another, which makes a context there. The driver's
// stack of contexts can also return to none.
struct Contexts {
  decltype(&cuCtxGetDevice) current_device = KCF_DRIVER(cuCtxGetDevice);
  decltype(&cuCtxGetCurrent) current = KCF_DRIVER(cuCtxGetCurrent);
  decltype(&cuCtxPushCurrent) push = KCF_DRIVER(cuCtxPushCurrent);
  decltype(&cuCtxPopCurrent) pop = KCF_DRIVER(cuCtxPopCurrent);
  decltype(&cuDevicePrimaryCtxRetain) retain = KCF_DRIVER(cuDevicePrimaryCtxRetain);
};

const Contexts& contexts() {
  static const Contexts functions;
  return functions;
}

void check_driver(CUresult status, const char* doing) {
  // The runtime numbers its errors as the driver does.
  check(static_cast<cudaError_t>(status), doing);
}

/// As in the runtime, it is kept for the life of the process.
CUcontext primary_context(int device) {
  static std::mutex mutex;
  static std::map<int, CUcontext> retained;
  const std::scoped_lock lock(mutex);
  CUcontext& context = retained[device];
  if (context == nullptr) check_driver(contexts().retain(&context, device), "opening the GPU");
  return context;
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // Clears the error, so that a later launch is not blamed for it.
  cudaGetLastError();
  const std::string message = text("CUDA failed while ", doing, ": ", cudaGetErrorString(status));
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw Error(message);
}

Context context_on(int device) {
  CUcontext primary = primary_context(device);
  CUcontext current = nullptr;
  CUdevice its_device = 0;
  const bool is_there = contexts().current(&current) == CUDA_SUCCESS && current != nullptr &&
                        contexts().current_device(&its_device) == CUDA_SUCCESS &&
                        its_device == device;
  return is_there ? Context{current, current == primary} : Context{primary};
}

DeviceScope::DeviceScope(Context context) {
  CUcontext current = nullptr;
  changed_ = contexts().current(&current) != CUDA_SUCCESS || current != context.handle;
  if (!changed_) return;
  check_driver(contexts().push(static_cast<CUcontext>(context.handle)), "choosing the GPU");
}

DeviceScope::DeviceScope(int device) : DeviceScope(Context{primary_context(device)}) {}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has found the driver's functions
DeviceScope::~DeviceScope() {
  CUcontext popped = nullptr;
  if (changed_) contexts().pop(&popped);
}

void require_usable(int device) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "counting the GPUs");
  if (device >= count) {
    throw Unavailable(text("device ", device, " does not exist: CUDA sees ", count,
                           count == 1 ? " GPU" : " GPUs", ", numbered from 0"));
  }
  try {
    const DeviceScope scope(context_on(device));
    load_empty_kernel();
  } catch (const Error& error) {
    cudaDeviceProp gpu{};
    check(cudaGetDeviceProperties(&gpu, device), "asking about the GPU");
    throw Unavailable(text("the ", gpu.name, " (device ", device, ", architecture ", gpu.major,
                           gpu.minor,
                           " for CMAKE_CUDA_ARCHITECTURES) cannot be used: ", error.what()));
  }
}

}  // namespace gpu

void kcf_cuda_require_gpu() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw Unavailable("no GPU works here: no NVIDIA driver is installed");
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) {
    throw Unavailable(text("no GPU works here: ", cudaGetErrorString(status)));
  }
}

void kcf_cuda_require_usable_gpu() {
  int device = 0;
  gpu::check(cudaGetDevice(&device), "asking for the current GPU");
  gpu::require_usable(device);
}

void kcf_cuda_new_stream(int device, std::shared_ptr<const GpuStream>& made) {
  gpu::require_usable(device);
  const gpu::DeviceScope scope(device);
  auto owned = std::make_shared<gpu::OwnStream>();
  made = {new GpuStream{gpu::primary_context(device), *owned, device},
          [device, owned](const GpuStream* view) mutable {
            delete view;
            const gpu::DeviceScope on_its_gpu(device);
            owned.reset();
          }};
}

void* kcf_cuda_allocate(std::size_t bytes, Memory memory) {
  void* pointer = nullptr;
  if (memory == Memory::mapped) {
    gpu::check(cudaHostAlloc(&pointer, bytes, cudaHostAllocMapped | cudaHostAllocPortable),
               "allocating mapped memory");
    return std::memset(pointer, 0, bytes);
  }
  const gpu::OwnStream stream;
  gpu::check(cudaMalloc(&pointer, bytes), "allocating device memory");
  cudaError_t status = cudaMemsetAsync(pointer, 0, bytes, stream);
  if (status == cudaSuccess) status = cudaStreamSynchronize(stream);
  if (status != cudaSuccess) cudaFree(pointer);
  gpu::check(status, "clearing device memory");
  return pointer;
}

void kcf_cuda_free(void* pointer, Memory memory) noexcept {
  if (memory == Memory::mapped) {
    cudaFreeHost(pointer);
  } else {
    cudaFree(pointer);
  }
}

void kcf_cuda_copy(void* to, const void* from, std::size_t bytes) {
  // A copy between two host buffers would not wait for the kernels that write mapped memory, and
  // one into device memory may return before it has landed.
  gpu::check(cudaStreamSynchronize(nullptr), "waiting to copy");
  gpu::check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying");
  gpu::check(cudaStreamSynchronize(nullptr), "copying");
}

}  // namespace kcf
