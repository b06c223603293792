#pragma once

#include <cstddef>

#include "core/module.hpp"
#include "kcf/backend.hpp"
#include "kcf/export.hpp"
#include "kcf/matrix.hpp"

// The seam to the CUDA module. Each layer declares the `extern "C"` functions that it needs from
// the module, and calls them as `KCF_CUDA(name)(arguments)`. They throw as C++ functions do.

#define KCF_CUDA(name) (::kcf::cuda_module().function<decltype(name)>(#name))

namespace kcf {

/// Loads the CUDA module on first use.
/// @throws Unavailable with the reason, if it is not built, does not load or finds no GPU.
const Module& cuda_module();

/// Whether `backend` means the GPU. Only `automatic` loads CUDA to find out.
KCF_API bool runs_on_gpu(Backend backend);

extern "C" {

/// @throws Unavailable if there is no driver or no GPU.
KCF_API void kcf_cuda_require_gpu();

/// @throws Unavailable unless the current GPU can run this build's kernels. It opens that GPU.
KCF_API void kcf_cuda_require_usable_gpu();

/// Zeroed mapped or device memory. With unified addressing, one pointer serves host and device.
KCF_API void* kcf_cuda_allocate(std::size_t bytes, Memory memory);
KCF_API void kcf_cuda_free(void* pointer, Memory memory) noexcept;

/// Copies between any two kinds of memory, and waits.
KCF_API void kcf_cuda_copy(void* to, const void* from, std::size_t bytes);
}

}  // namespace kcf
