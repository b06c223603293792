#include "cuda/core/runtime.hpp"

#include <cstring>

#include "core/text.hpp"

namespace kcf {
namespace gpu {

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // Clears the error, so that a later launch is not blamed for it.
  cudaGetLastError();
  const std::string message = text("CUDA failed while ", doing, ": ", cudaGetErrorString(status));
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw Error(message);
}

DeviceScope::DeviceScope(int device) {
  check(cudaGetDevice(&previous_), "asking for the current GPU");
  changed_ = device != previous_;
  if (changed_) check(cudaSetDevice(device), "choosing the GPU");
}

DeviceScope::~DeviceScope() {
  if (changed_) cudaSetDevice(previous_);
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

void* kcf_cuda_allocate(std::size_t bytes, Memory memory) {
  void* pointer = nullptr;
  if (memory == Memory::mapped) {
    gpu::check(cudaHostAlloc(&pointer, bytes, cudaHostAllocMapped | cudaHostAllocPortable),
               "allocating mapped memory");
    return std::memset(pointer, 0, bytes);
  }
  gpu::check(cudaMalloc(&pointer, bytes), "allocating device memory");
  cudaError_t status = cudaMemsetAsync(pointer, 0, bytes, cudaStreamPerThread);
  if (status == cudaSuccess) status = cudaStreamSynchronize(cudaStreamPerThread);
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
