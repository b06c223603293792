#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>

#include "core/cuda_module.hpp"

namespace kcf::gpu {

/// Throws `OutOfMemory` or `Error` unless `status` is success. `doing` completes "CUDA failed
/// while ...".
void check(cudaError_t status, const char* doing);

/// Makes a GPU the thread's current one, and restores the caller's afterwards.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int previous_ = 0;
  bool changed_ = false;
};

/// Owns zeroed device or mapped memory for `T`s. Allocating and freeing wait for the GPU.
template <typename T>
class Buffer {
 public:
  explicit Buffer(Memory memory = Memory::device) : storage_(nullptr, Free{memory}) {}
  Buffer(std::size_t count, Memory memory) : Buffer(memory) { reserve(count); }

  /// Makes room for `count` elements. Growing loses the contents; a failure keeps them.
  void reserve(std::size_t count) {
    if (count <= capacity()) return;
    storage_.reset(
        static_cast<T*>(kcf_cuda_allocate(count * sizeof(T), storage_.get_deleter().memory)));
    capacity_ = count;
  }

  T* data() const { return storage_.get(); }
  std::size_t capacity() const { return storage_ ? capacity_ : 0; }

 private:
  struct Free {
    Memory memory;
    void operator()(T* pointer) const { kcf_cuda_free(pointer, memory); }
  };

  std::unique_ptr<T, Free> storage_;
  std::size_t capacity_ = 0;
};

}  // namespace kcf::gpu
