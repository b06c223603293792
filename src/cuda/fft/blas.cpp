#include "cuda/fft/blas.hpp"

#include <map>

#include "core/text.hpp"
#include "cuda/core/runtime.hpp"

namespace kcf::gpu {
namespace {

void check_blas(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const auto message = text("cuBLAS failed while ", doing, ": ", cublasGetStatusString(status));
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory(message);
  throw Error(message);
}

}  // namespace

std::shared_ptr<Blas> Blas::shared() {
  static std::mutex mutex;
  static std::map<void*, std::weak_ptr<Blas>> by_context;
  int device = 0;
  check(cudaGetDevice(&device), "asking for the current GPU");
  const std::scoped_lock lock(mutex);
  std::weak_ptr<Blas>& known = by_context[context_on(device).handle];
  std::shared_ptr<Blas> blas = known.lock();
  if (!blas) known = blas = std::make_shared<Blas>();
  return blas;
}

Blas::Blas() { check_blas(cublasCreate(&handle_), "starting"); }

Blas::~Blas() { cublasDestroy(handle_); }

void Blas::scale(float* values, int count, float factor, cudaStream_t stream) {
  const std::scoped_lock lock(mutex_);
  check_blas(cublasSetStream(handle_, stream), "choosing the stream");
  const cublasStatus_t status = cublasSscal(handle_, count, &factor, values, 1);
  // The handle may outlive the stream.
  cublasSetStream(handle_, nullptr);
  check_blas(status, "scaling");
}

}  // namespace kcf::gpu
