#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "core/cuda_module.hpp"

namespace kcf::gpu {

/// Throws `OutOfMemory` or `Error` unless `status` is success. `doing` completes "CUDA failed
/// while ...".
void check(cudaError_t status, const char* doing);

/// Loads a kernel now, and not at its first launch.
template <typename Kernel>
cudaFuncAttributes load_kernel(Kernel* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(kernel)),
        "loading a kernel");
  return attributes;
}

/// Loads a kernel that does nothing, which shows whether this build has code for the current GPU.
void load_empty_kernel();

/// Where streams, events and memory live: a GPU's primary context, or one of the caller's own, such
/// as PyCUDA makes.
struct Context {
  void* handle = nullptr;
  bool is_primary = true;
};

/// The thread's current context if that is on the GPU `device`, and else the GPU's primary one.
Context context_on(int device);

/// Makes a context the thread's current one, and restores the caller's afterwards. It touches no
/// other GPU.
class DeviceScope {
 public:
  explicit DeviceScope(Context context);

  /// The GPU's primary context, where decoded pictures live.
  explicit DeviceScope(int device);

  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  bool changed_ = false;
};

/// @throws Unavailable with the reason, unless this build's kernels can run on the GPU `device`.
void require_usable(int device);

/// Owns zeroed device or mapped memory for `T`s. Freeing waits for all work on the GPU, so memory
/// that it has outgrown stays until it is destroyed, and is valid for the work that is queued.
template <typename T>
class Buffer {
 public:
  explicit Buffer(Memory memory = Memory::device) : storage_(nullptr, Free{memory}) {}
  Buffer(std::size_t count, Memory memory) : Buffer(memory) { reserve(count); }

  /// Makes room for `count` elements. Growing loses the contents; a failure keeps them.
  void reserve(std::size_t count) {
    if (count <= capacity()) return;
    count = std::max(count, capacity() * 2);
    const Free free = storage_.get_deleter();
    outgrown_.reserve(outgrown_.size() + 1);
    Storage larger(static_cast<T*>(kcf_cuda_allocate(count * sizeof(T), free.memory)), free);
    outgrown_.push_back(std::exchange(storage_, std::move(larger)));
    capacity_ = count;
  }

  T* data() const { return storage_.get(); }
  std::size_t capacity() const { return storage_ ? capacity_ : 0; }

 private:
  struct Free {
    Memory memory;
    void operator()(T* pointer) const { kcf_cuda_free(pointer, memory); }
  };

  using Storage = std::unique_ptr<T, Free>;

  Storage storage_;
  std::vector<Storage> outgrown_;
  std::size_t capacity_ = 0;
};

}  // namespace kcf::gpu
