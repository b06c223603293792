// Each stage as a kernel of its own, on memory that cuFFT can reach between them.

#define KCF_TEAM_SIZE 512

#include "cuda/core/runtime.hpp"
#include "cuda/tracking/kernels.hpp"
#include "cuda/tracking/pixels.cuh"

namespace kcf::gpu {

KCF_INLINE void bin_gradients(const std::int32_t* gradients, Grid grid, float* histograms,
                              int stride) {
  __shared__ float bins[kOrientations][kTeamSize];
  for_lanes(grid.width, grid.height, [&](int x, int y, int) {
    bin_cell(gradients, grid, x, y, &bins[0][threadIdx.x], kTeamSize);
    KCF_UNROLL
    for (int bin = 0; bin < kOrientations; ++bin) {
      histograms[bin * stride + y * grid.width + x] = bins[bin][threadIdx.x];
    }
  });
}

}  // namespace kcf::gpu

#include "tracking/kernels/stages-inl.hpp"

namespace kcf::gpu {
namespace {

/// Serves the stages from `kFirst` to `kLast`. Light stages stay apart from heavy ones, so that
/// they keep their few registers.
template <Stage kFirst, Stage kLast>
__global__ void __launch_bounds__(kTeamSize, 2)
    stage_kernel(Stage stage, Recipe recipe, Batch batch) {
  const Work work = batch.work(recipe, static_cast<int>(blockIdx.x));
  if constexpr (kFirst == kLast) {
    run_stage(kFirst, recipe, work);
  } else {
    describe(stage, recipe, work);
  }
}

using StageKernel = void (*)(Stage, Recipe, Batch);

StageKernel kernel_for(Stage stage) {
  constexpr int kFirstSingle = static_cast<int>(Stage::describe_found) + 1;
  if (stage <= Stage::describe_found)
    return stage_kernel<Stage::describe_first, Stage::describe_found>;
  return [&]<int... kI>(std::integer_sequence<int, kI...>) {
    const StageKernel kernels[] = {
        stage_kernel<Stage{kFirstSingle + kI}, Stage{kFirstSingle + kI}>...};
    return kernels[static_cast<int>(stage) - kFirstSingle];
  }
  (std::make_integer_sequence<int, static_cast<int>(Stage::keep_filter) + 1 - kFirstSingle>());
}

}  // namespace

void launch_stage(Stage stage, const Recipe& recipe, const Batch& batch, cudaStream_t stream) {
  kernel_for(stage)<<<batch.targets * batch.teams, kTeamSize, 0, stream>>>(stage, recipe, batch);
  check(cudaGetLastError(), "starting a tracking stage");
}

bool has_kernels() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel_for(Stage::apply_filter));
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    cudaGetLastError();
    return false;
  }
  check(status, "loading the tracking kernels");
  return true;
}

}  // namespace kcf::gpu
