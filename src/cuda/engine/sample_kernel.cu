// Resamples patches of frames for the engine's clients.

#define KCF_TEAM_SIZE 256

#include "cuda/core/runtime.hpp"
#include "cuda/engine/kernels.hpp"
#include "cuda/sampling/pixels.cuh"

namespace kcf::gpu {
namespace {

// One block for each band. It reads its entry across the bus once.
__global__ void __launch_bounds__(kTeamSize) sample_bands(const Band* bands) {
  alignas(Band) __shared__ int words[sizeof(Band) / sizeof(int)];
  for_each(sizeof(Band) / sizeof(int),
           [&](int i) { words[i] = reinterpret_cast<const int*>(bands + blockIdx.x)[i]; });
  team_sync();
  const Band& band = *reinterpret_cast<const Band*>(words);
  sample_rows(band.image, band.place, band.grid, band.first_row, band.rows,
              band.pixels + band.first_row * band.grid.width * kCell);
}

}  // namespace

void launch_sampling(std::span<const Band> bands, cudaStream_t stream) {
  sample_bands<<<bands.size(), kTeamSize, 0, stream>>>(bands.data());
  check(cudaGetLastError(), "sampling a frame");
}

void load_sampling() { load_kernel(sample_bands); }

}  // namespace kcf::gpu
