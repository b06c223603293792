#pragma once

#include <cublas_v2.h>

#include <memory>
#include <mutex>

namespace kcf::gpu {

/// A cuBLAS handle. One is slow to make and holds megabytes of workspace, so all the users of a GPU
/// share it, from any thread.
class Blas {
 public:
  /// The current GPU's handle, which lives while someone holds it.
  static std::shared_ptr<Blas> shared();

  Blas();
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas();

  /// Queues `values[i] *= factor` on `stream`. It uses no workspace, so streams may overlap.
  void scale(float* values, int count, float factor, cudaStream_t stream);

 private:
  std::mutex mutex_;
  cublasHandle_t handle_ = nullptr;
};

}  // namespace kcf::gpu
