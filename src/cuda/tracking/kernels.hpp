#pragma once

#include <cuda_runtime.h>

#include "tracking/pipeline.hpp"
#include "tracking/workspace.hpp"

// The launches of the tracking kernels. None of them waits.

namespace kcf::gpu {

/// Runs a stage with one block for each team of the batch.
void launch_stage(Stage stage, const Recipe& recipe, const Batch& batch, cudaStream_t stream);

/// Whether this build has code for the current GPU.
bool has_kernels();

/// A job in mapped memory. The fused kernel sets `finished` once the job has its new state and the
/// frame is read no more, which is before it trains.
struct alignas(64) Slot {
  Job job;
  int finished;
};

/// Whether the fused kernel serves `recipe` on the current GPU, which it then sets the kernel up
/// for.
bool prepare_fused_kernel(const Recipe& recipe);

/// Takes jobs through a whole step in one kernel.
void launch_fused_step(const Recipe& recipe, Slot* slots, int count, bool first,
                       cudaStream_t stream);

}  // namespace kcf::gpu
