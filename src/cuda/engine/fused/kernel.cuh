#pragma once

// A whole operation in one kernel, with one block for each job. The patch, features and spectra
// stay in shared memory and registers. Device memory sees only the search window and the model,
// which is read twice and written once.

#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include "cuda/engine/fused/launch.hpp"
// The policy names the size of the team, so it comes first.
#include "cuda/engine/binning.cuh"
#include "cuda/engine/fused/memory.cuh"
#include "engine/kernels/pipeline-inl.hpp"

namespace kcf::gpu {

/// The recipe that the kernel runs when it is given `recipe`. What sets a size or an offset becomes
/// a constant.
template <int kSide>
KCF_HOST_DEVICE Recipe fused_recipe(Recipe recipe) {
  recipe.grid = {kSide, kSide};
  recipe.features.axes = FeatureSettings().axes;
  recipe.features.textures = false;
  recipe.pyramid.scales = recipe.pyramid.angles = 1;
  if (kSide == kSmallSide) {
    recipe.filter.kind = FilterKind::kcf;
    recipe.network.interval = 0;
  }
  return recipe;
}

template <auto kA, auto kB>
constexpr bool kSameStage = false;
template <auto kA>
constexpr bool kSameStage<kA, kA> = true;

/// The runner of kernels/schedule-inl.hpp, within a block that has sampled its patch.
template <int kSide>
class BlockRunner {
 public:
  using Memory = BlockMemory<kSide>;

  KCF_INLINE BlockRunner(const Recipe& recipe, const FusedArguments& arguments,
                         const Memory& memory, int slot)
      : recipe_(recipe), arguments_(arguments), memory_(memory), slot_(slot) {}

  KCF_INLINE void begin(Phase phase) {
    phase_ = phase;
    if (phase == Phase::locate || (phase == Phase::measure && !searches(arguments_.operation)))
      hold_spectra();
    if (phase == Phase::train) restore_spectra();
  }

  template <auto kStage>
  KCF_INLINE void run() {
    if constexpr (kSameStage<kStage, &describe>) {
      describe_patch(recipe_, work());
    } else {
      kStage(recipe_, work());
    }
    team_sync();
  }

  KCF_INLINE void transform(Transform which) {
    using Fft = BlockFft<kSide>;
    auto& [spectra, plane] = memory_.planes.filtering;
    if (which == Transform::forward_features) Fft::template forward<Memory::kChannels>(spectra);
    if (which == Transform::inverse_features) Fft::template inverse<Memory::kChannels>(spectra);
    if (which == Transform::forward_plane) Fft::template forward<1>(plane);
    if (which == Transform::inverse_plane) Fft::template inverse<1>(plane);
  }

  KCF_INLINE bool run_network() const {
    const NetworkList& list = arguments_.network;
    const bool stops = !arguments_.answered && needs_network(recipe_, work());
    if (is_leader()) {
      if (stops) list.add(network_job(recipe_, work()), slot_);
      memory_.rest.progress.proposals = arguments_.answered ? list.outputs + blockIdx.x : nullptr;
    }
    team_sync();
    return !stops;
  }

  KCF_INLINE void publish() const {
    // The last warp has the least to do in the stages that follow.
    if (warp_index() == kWarps - 1) arguments_.slots[slot_].finish(memory_.rest.job);
  }

  KCF_INLINE bool keep_learners() const { return memory_.rest.progress.weight > 0; }

 private:
  static constexpr int kBins = Memory::kFeatureFloats / 2;
  static constexpr int kHeld = (kBins + kTeamSize - 1) / kTeamSize;

  KCF_INLINE Work work() const { return memory_.work(recipe_, arguments_.operation, phase_); }

  KCF_INLINE float2* bins() const {
    return reinterpret_cast<float2*>(memory_.planes.filtering.spectra);
  }

  /// The spectra wait for training in registers, at half precision, while other stages use their
  /// memory.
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
  const FusedArguments& arguments_;
  Memory memory_;
  int slot_;
  Phase phase_{};
  __half2 held_[kHeld];
};

/// The blocks that share a job's sampling. The first of them does all the rest.
struct Cluster {
#if __CUDA_ARCH__ >= 900
  static KCF_INLINE unsigned blocks() { return cooperative_groups::this_cluster().num_blocks(); }
  static KCF_INLINE void sync() { cooperative_groups::this_cluster().sync(); }
  static KCF_INLINE Pixel* in_first(Pixel* own) {
    return cooperative_groups::this_cluster().map_shared_rank(own, 0);
  }
#else
  static KCF_INLINE unsigned blocks() { return 1; }
  static KCF_INLINE void sync() {}
  static KCF_INLINE Pixel* in_first(Pixel* own) { return own; }
#endif
};

/// Brings a model to the L2 cache while its patch is sampled.
KCF_INLINE void prefetch_model([[maybe_unused]] const float* model, std::size_t floats) {
  constexpr int kLineFloats = 32;
  for_each(static_cast<int>(floats / kLineFloats), [&]([[maybe_unused]] int line) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(model + line * kLineFloats));
#endif
  });
}

template <int kSide, bool kSpills>
KCF_INLINE BlockMemory<kSide> block_memory(const FusedArguments& arguments) {
  using Planes = typename BlockMemory<kSide>::Planes;
  using Pixels = typename BlockMemory<kSide>::Pixels;
  using Rest = typename BlockMemory<kSide>::Rest;
  extern __shared__ __align__(16) std::byte shared[];
  std::byte* planes = shared + sizeof(Rest);
  std::byte* pixels = planes + (kSpills ? 0 : sizeof(Planes));
  if (kSpills && arguments.spill == Spill::planes)
    planes = arguments.spilled + blockIdx.x * sizeof(Planes);
  if (kSpills && arguments.spill == Spill::pixels)
    pixels = arguments.spilled + blockIdx.x * sizeof(Pixels);
  return {*reinterpret_cast<Planes*>(planes), *reinterpret_cast<Pixels*>(pixels),
          *reinterpret_cast<Rest*>(shared)};
}

template <int kSide, bool kSpills>
__global__ void __launch_bounds__(kTeamSize, kResidentBlocks)
    fused_kernel(const __grid_constant__ FusedArguments arguments) {
  const Recipe recipe = fused_recipe<kSide>(arguments.recipe);
  const bool clustered = !kSpills && Cluster::blocks() > 1;
  const int rank = clustered ? static_cast<int>(blockIdx.x % kClusterBlocks) : 0;
  int slot = static_cast<int>(clustered ? blockIdx.x / kClusterBlocks : blockIdx.x);
  if (arguments.answered) {
    if (slot >= *arguments.network.count) return;
    slot = arguments.network.origins[slot];
  }

  const BlockMemory<kSide> memory = block_memory<kSide, kSpills>(arguments);
  const Job& job = arguments.are_few ? arguments.few[slot] : arguments.slots[slot].job;
  for_each(sizeof(Job) / sizeof(int), [&](int i) {
    reinterpret_cast<int*>(&memory.rest.job)[i] = reinterpret_cast<const int*>(&job)[i];
  });
  // Another block's shared memory exists only once that block has started.
  clustered ? Cluster::sync() : team_sync();

  const Work work = memory.work(recipe, arguments.operation, first_phase(arguments.operation));
  if (rank == 0) prefetch_model(work.job->model, work.model.floats);
  constexpr int kPatchSide = kSide * kCell;
  const int rows = clustered ? kPatchSide / kClusterBlocks : kPatchSide;
  Pixel* patch = clustered ? Cluster::in_first(work.scratch.patch) : work.scratch.patch;
  patch += rank * rows * kPatchSide;
  if (const Pixel* sampled = work.job->sampled) {
    const auto* fours = reinterpret_cast<const int4*>(sampled + rank * rows * kPatchSide);
    for_each(rows * kPatchSide / 4, [&](int i) { reinterpret_cast<int4*>(patch)[i] = fours[i]; });
  } else {
    sample_rows(work.job->image, window_of(recipe, work), recipe.grid, rank * rows, rows, patch);
  }
  clustered ? Cluster::sync() : team_sync();
  if (rank > 0) return;

  BlockRunner<kSide> runner(recipe, arguments, memory, slot);
  run_operation(arguments.operation, recipe, runner);
}

template <int kSide>
FusedKernel describe_kernel() {
  using Memory = BlockMemory<kSide>;
  return {.whole = fused_kernel<kSide, false>,
          .spilling = nullptr,
          .threads = kTeamSize,
          .runs =
              [](const Recipe& recipe) {
                return fused_recipe<kSide>(recipe) == recipe &&
                       recipe.channels() == Memory::kChannels;
              },
          .planes = sizeof(typename Memory::Planes),
          .pixels = sizeof(typename Memory::Pixels),
          .rest = sizeof(typename Memory::Rest)};
}

}  // namespace kcf::gpu
