#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "detect/head.hpp"
#include "detect/letterbox.hpp"
#include "kcf/export.hpp"

namespace kcf::detect {

/// What a detector does on one GPU.
class GpuStages {
 public:
  virtual ~GpuStages() = default;

  /// Zeroed device memory.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

  /// These queue their work, which `wait` finishes. A copy is between any two kinds of memory.
  virtual void letterbox(const Frame& frame, const Letterbox& box, bool is_half, void* planes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void wait() = 0;

  /// Makes later work wait for that on CUDA's default stream.
  virtual void follow_default_stream() = 0;

  /// Those that score `min_score` or more, in any order. It waits.
  virtual std::vector<Candidate> candidates(const Head& head, bool is_half, int pictures,
                                            float min_score) = 0;
};

/// In the CUDA module.
extern "C" KCF_API void kcf_cuda_new_detector_stages(int device, std::unique_ptr<GpuStages>& made);

}  // namespace kcf::detect
