// A whole operation of `standard` in one kernel, with one block for each job. The patch, features
// and spectra stay in shared memory and registers. Device memory sees only the search window and
// the model, which is read twice and written once.

#define KCF_TEAM_SIZE 1024

#include <cuda_fp16.h>

#include <array>

#include "cuda/core/runtime.hpp"
#include "cuda/tracking/pixels.cuh"
#include "cuda/tracking/route.hpp"

namespace kcf::gpu {

KCF_INLINE void bin_gradients(const std::int32_t* gradients, Grid grid, float* histograms,
                              int stride) {
  for_lanes(grid.width, grid.height, [&](int x, int y, int) {
    bin_cell(gradients, grid, x, y, histograms + y * grid.width + x, stride);
  });
}

}  // namespace kcf::gpu

#include "cuda/tracking/cluster.cuh"

namespace kcf::gpu {
namespace {

/// The first architecture with clusters, and with this much shared memory.
constexpr int kMinArchitecture = 90;

/// The recipe that the kernel runs when it is given `settings`. All but the user's choices are
/// constants, so every size and offset in the kernel is one too.
KCF_HOST_DEVICE Recipe fused_recipe(const Recipe& settings) {
  Recipe recipe = preset_recipe(Preset::standard);
  recipe.filter.kernel = settings.filter.kernel;
  recipe.filter.learning_rate = settings.filter.learning_rate;
  recipe.scale_filter.axes = settings.scale_filter.axes > 2 ? 3 : 2;
  recipe.lost_threshold = settings.lost_threshold;
  return recipe;
}

#if __CUDA_ARCH__ >= 900

template <auto kA, auto kB>
constexpr bool kSameStage = false;
template <auto kA>
constexpr bool kSameStage<kA, kA> = true;

/// The runner of kernels/schedule-inl.hpp, within a block.
template <Operation kOperation>
class BlockRunner {
 public:
  KCF_INLINE BlockRunner(const Recipe& recipe, Shared& shared, Slot& slot, bool clustered)
      : recipe_(recipe), shared_(shared), slot_(slot), clustered_(clustered) {}

  KCF_INLINE void begin(Phase phase) {
    phase_ = phase;
    if (phase == (searches(kOperation) ? Phase::locate : Phase::measure)) hold_spectra();
    if (phase == Phase::train) restore_spectra();
  }

  template <auto kStage>
  KCF_INLINE void run() {
    if constexpr (searches(kOperation) && kSameStage<kStage, &describe>) {
      if (!clustered_) {
        sample_patch(shared_.job.image, window_of(recipe_, work()), recipe_.grid, shared_.patch);
        team_sync();
        histogram_patch(recipe_, work());
      }
      write_features(recipe_, work());
    } else if (kSameStage<kStage, &measure_box> && clustered_) {
      measure_with_help(recipe_, work());
    } else {
      kStage(recipe_, work());
    }
    team_sync();
  }

  KCF_INLINE void transform(Transform which) {
    if (which == Transform::forward_features) forward_planes<kChannels>(shared_.filtering.spectra);
    if (which == Transform::forward_plane) forward_planes<1>(shared_.filtering.plane);
    if (which == Transform::inverse_plane) inverse_of_plane(shared_.filtering.plane);
    // Only BACF asks for this, and `fused_recipe` is never BACF.
    if (which == Transform::inverse_features) __trap();
  }

  KCF_INLINE void publish() const {
    if (is_leader()) slot_.finish(shared_.job);
  }

  KCF_INLINE bool keep_learners() const { return shared_.progress.weight > 0; }

 private:
  static constexpr int kBins = kChannels * kPlaneFloats / 2;
  static constexpr int kHeld = (kBins + kTeamSize - 1) / kTeamSize;

  KCF_INLINE Work work() const { return work_in(shared_, recipe_, kOperation, phase_); }

  KCF_INLINE float2* bins() const { return reinterpret_cast<float2*>(shared_.filtering.spectra); }

  /// The spectra wait for training in registers, at half precision, while other stages use their
  /// shared memory.
  KCF_INLINE void hold_spectra() {
    KCF_UNROLL
    for (int k = 0; k < kHeld; ++k) {
      held_[k] = __float22half2_rn(bins()[min(k * kTeamSize + thread_index(), kBins - 1)]);
    }
    team_sync();
  }

  KCF_INLINE void restore_spectra() const {
    KCF_UNROLL
    for (int k = 0; k < kHeld; ++k) {
      const int i = k * kTeamSize + thread_index();
      if (i < kBins) bins()[i] = __half22float2(held_[k]);
    }
    team_sync();
  }

  const Recipe& recipe_;
  Shared& shared_;
  Slot& slot_;
  bool clustered_;
  Phase phase_{};
  __half2 held_[kHeld];
};

#endif

/// Few jobs travel in the launch itself, which spares a read across the bus.
struct FewJobs {
  Job jobs[kFewTargets];
};

template <Operation kOperation>
__global__ void __launch_bounds__(kTeamSize, 1)
    fused_kernel([[maybe_unused]] Recipe settings, [[maybe_unused]] Slot* slots,
                 [[maybe_unused]] const __grid_constant__ FewJobs few) {
#if __CUDA_ARCH__ >= 900
  extern __shared__ __align__(16) std::byte memory[];
  Shared& shared = *reinterpret_cast<Shared*>(memory);
  const bool clustered =
      searches(kOperation) && cooperative_groups::this_cluster().num_blocks() > 1;
  const unsigned target = clustered ? blockIdx.x / kClusterBlocks : blockIdx.x;
  Slot& slot = slots[target];

  const Recipe recipe = fused_recipe(settings);
  const Job& job = clustered ? few.jobs[target] : slot.job;
  for_each(sizeof(Job) / sizeof(int), [&](int i) {
    reinterpret_cast<int*>(&shared.job)[i] = reinterpret_cast<const int*>(&job)[i];
  });
  team_sync();
  if (clustered && !share_pixels(shared, recipe)) {
    if (kOperation == Operation::track) help_measure(shared, recipe);
    return;
  }
  BlockRunner<kOperation> runner(recipe, shared, slot, clustered);
  run_operation(kOperation, recipe, runner);
#endif
}

/// In the order of `Operation`.
const std::array kKernels{fused_kernel<Operation::start>, fused_kernel<Operation::track>,
                          fused_kernel<Operation::probe>, fused_kernel<Operation::learn>};

/// The launch of `jobs` jobs with `blocks` blocks each.
class Launch {
 public:
  Launch(std::size_t jobs, unsigned blocks, cudaStream_t stream)
      : config_{.gridDim = static_cast<unsigned>(jobs) * blocks,
                .blockDim = kTeamSize,
                .dynamicSmemBytes = sizeof(Shared),
                .stream = stream,
                .attrs = &cluster_,
                .numAttrs = blocks > 1 ? 1U : 0U} {
    cluster_.id = cudaLaunchAttributeClusterDimension;
    cluster_.val.clusterDim = {blocks, 1, 1};
  }
  Launch(const Launch&) = delete;

  const cudaLaunchConfig_t* config() const { return &config_; }

 private:
  cudaLaunchAttribute cluster_{};
  cudaLaunchConfig_t config_;
};

/// A part of a GPU, as under MIG, may have too few multiprocessors side by side.
bool clusters_fit() {
  int clusters = 0;
  const cudaError_t status = cudaOccupancyMaxActiveClusters(
      &clusters, fused_kernel<Operation::track>, Launch(1, kClusterBlocks, nullptr).config());
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess && clusters > 0;
}

class FusedRoute final : public Route {
 public:
  FusedRoute(const Recipe& recipe, int multiprocessors, cudaStream_t stream)
      : recipe_(recipe),
        multiprocessors_(multiprocessors),
        has_clusters_(clusters_fit()),
        stream_(stream) {}

  /// A few whole waves of blocks.
  std::size_t head_start() const override { return 6 * multiprocessors_; }

  void launch(Operation operation, std::span<Slot> slots) override {
    const bool clustered = has_clusters_ && searches(operation) && slots.size() <= kFewTargets;
    FewJobs few;
    for (std::size_t i = 0; clustered && i < slots.size(); ++i) few.jobs[i] = slots[i].job;
    check(cudaLaunchKernelEx(Launch(slots.size(), clustered ? kClusterBlocks : 1, stream_).config(),
                             kKernels[static_cast<int>(operation)], recipe_, slots.data(), few),
          "starting the fused kernel");
  }

 private:
  Recipe recipe_;
  int multiprocessors_;
  bool has_clusters_;
  cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<Route> make_fused_route(const Recipe& recipe, const cudaDeviceProp& gpu,
                                        cudaStream_t stream) {
  if (fused_recipe(recipe) != recipe || recipe.channels() != kChannels) return nullptr;
  for (const auto kernel : kKernels) {
    const cudaFuncAttributes attributes = load_kernel(kernel);
    if (attributes.ptxVersion < kMinArchitecture ||
        attributes.sharedSizeBytes + sizeof(Shared) > gpu.sharedMemPerBlockOptin) {
      return nullptr;
    }
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)),
          "reserving shared memory");
  }
  return std::make_unique<FusedRoute>(recipe, gpu.multiProcessorCount, stream);
}

}  // namespace kcf::gpu
