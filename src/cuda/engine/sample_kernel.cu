// Resamples patches of frames for the engine's clients.

#define KCF_TEAM_SIZE 256

#include <algorithm>

#include "cuda/core/runtime.hpp"
#include "cuda/engine/kernels.hpp"
#include "cuda/sampling/pixels.cuh"

namespace kcf::gpu {
namespace {

/// They travel in the launch itself.
struct Samplings {
  static constexpr std::size_t kMost = 32;
  Sampling patch[kMost];
};

// One block for each row of cells of each patch.
__global__ void __launch_bounds__(kTeamSize) sample_patches(const __grid_constant__ Samplings all) {
  const Sampling& patch = all.patch[blockIdx.y];
  const int row = static_cast<int>(blockIdx.x) * kCell;
  if (row >= patch.grid.height * kCell) return;
  sample_rows(patch.image, patch.place, patch.grid, row, kCell,
              patch.pixels + row * patch.grid.width * kCell);
}

}  // namespace

void launch_sampling(std::span<const Sampling> patches, cudaStream_t stream) {
  for (std::size_t done = 0; done < patches.size(); done += Samplings::kMost) {
    const std::size_t count = std::min(patches.size() - done, Samplings::kMost);
    Samplings some{};
    int rows = 0;
    for (std::size_t i = 0; i < count; ++i) {
      some.patch[i] = patches[done + i];
      rows = std::max(rows, some.patch[i].grid.height);
    }
    sample_patches<<<dim3(rows, count), kTeamSize, 0, stream>>>(some);
  }
  check(cudaGetLastError(), "sampling a frame");
}

void load_sampling() { load_kernel(sample_patches); }

}  // namespace kcf::gpu
