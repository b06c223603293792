#pragma once

#include "cuda/engine/network_pass.hpp"
#include "cuda/engine/route.hpp"
#include "engine/fft_workspace.hpp"

// The launches of the tracking kernels. None of them waits. CUDA may wait for all other work on the
// GPU when it first loads a kernel, so the `load` functions do that ahead.

namespace kcf::gpu {

/// Runs an operation with a kernel for each stage. `jobs` is working memory for the slots' jobs.
/// A recipe with a network needs `network`.
void launch_stages(Operation operation, std::span<Slot> slots, Job* jobs, FftWorkspace& workspace,
                   NetworkPass* network, cudaStream_t stream);
void load_stages(const Recipe& recipe);

/// Some rows of a patch to resample. All of it is in the GPU's reach.
struct Band {
  static constexpr int kPixels = 1024;  ///< About so many.

  ImageView image;
  Placement place;
  Grid grid;
  int first_row;
  int rows;
  Pixel* pixels;  ///< Of the whole patch.
};

/// The list is in the GPU's reach too.
void launch_sampling(std::span<const Band> bands, cudaStream_t stream);
void load_sampling();

/// Measures a whole 16-bit frame that is in the GPU's reach, as `measure_levels` does.
void launch_levels(const ImageView& image, Levels* levels, cudaStream_t stream);
void load_levels();

}  // namespace kcf::gpu
