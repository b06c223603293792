#include "core/cuda_module.hpp"

#include "core/gpu_stream.hpp"
#include "kcf/error.hpp"

namespace kcf {

const Module& cuda_module() {
#ifdef KCF_WITH_CUDA
  // An initialiser that throws runs again on the next call, so every call gives the reason.
  static const Module loaded = [] {
    Module candidate("libkcf_cuda.so");
    candidate.function<decltype(kcf_cuda_require_gpu)>("kcf_cuda_require_gpu")();
    return candidate;
  }();
  return loaded;
#else
  throw Unavailable("this build of kcf has no CUDA; build it where nvcc is installed");
#endif
}

bool runs_on_gpu(Backend backend) {
  if (backend != Backend::automatic) return backend == Backend::cuda || backend == Backend::cufft;
  try {
    KCF_CUDA(kcf_cuda_require_usable_gpu)();
    return true;
  } catch (const Unavailable&) {
    return false;
  }
}

std::shared_ptr<const GpuStream> make_gpu_stream(int device) {
  std::shared_ptr<const GpuStream> made;
  KCF_CUDA(kcf_cuda_new_stream)(device, made);
  return made;
}

}  // namespace kcf
