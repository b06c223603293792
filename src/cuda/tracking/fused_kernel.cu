// A whole step of `standard` in one kernel, with one block for each target. The patch, features and
// spectra stay in shared memory and registers. Device memory sees only the search window and the
// model, which is read twice and written once.

#define KCF_TEAM_SIZE 1024

#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include "cuda/core/runtime.hpp"
#include "cuda/tracking/block_fft.cuh"
#include "cuda/tracking/kernels.hpp"
#include "cuda/tracking/pixels.cuh"

#ifdef TICKS
__device__ int g_n;
__device__ int g_t[64];
#define KCF_TICK()                                      \
  if (blockIdx.x == 0 && threadIdx.x == 0 && !first_) { \
    g_t[ticks_++] = int(clock64() - start_);            \
  }
#else
#define KCF_TICK()
#endif
namespace kcf::gpu {

KCF_INLINE void bin_gradients(const std::int32_t* gradients, Grid grid, float* histograms,
                              int stride) {
  for_lanes(grid.width, grid.height, [&](int x, int y, int) {
    bin_cell(gradients, grid, x, y, histograms + y * grid.width + x, stride);
  });
}

}  // namespace kcf::gpu

#include "tracking/kernels/stages-inl.hpp"

namespace kcf::gpu {
namespace {

constexpr Recipe kStandard = preset_recipe(Preset::standard);
constexpr int kChannels = kStandard.channels();
constexpr int kCells = kSide * kSide;
constexpr int kPixels = kCells * kCell * kCell;
static_assert(kStandard.grid.width == kSide && kStandard.grid.height == kSide);

/// Up to this many targets each get a cluster of blocks, which share the sampling: one
/// multiprocessor alone cannot keep enough reads in flight, least of all across the bus.
constexpr int kFewTargets = 12;
constexpr int kClusterBlocks = 8;

/// The first architecture with clusters, and with this much shared memory.
constexpr int kMinArchitecture = 90;

struct Shared {
  Pixel patch[kPixels];
  union {
    struct {
      float histograms[kOrientations * kPlaneFloats];
      std::int32_t gradients[kPixels];
    } describing;
    struct {
      float spectra[kChannels * kPlaneFloats];
      float plane[2 * kPlaneFloats];
    } filtering;
    // While the spectra are in registers. Locating ends before examining starts.
    struct {
      float row_sums[2 * kCells];
      float score[kCells];
    } locating;
    struct {
      std::int32_t grey_quads[kPixels];
      std::int32_t colour_counts[2 * kColourBins];
      float shapes[kMaxShapeAxes * kShapeValues];
    } examining;
  };
  float cell_energy[(kSide + 2) * (kSide + 2)];
  float likelihood[kCells];
  float patch_energy;
  Progress progress;
  Job job;
};

#if __CUDA_ARCH__ >= 900

/// The runner of pipeline.hpp, within a block.
class BlockRunner {
 public:
  KCF_INLINE BlockRunner(const Recipe& recipe, Shared& shared, Slot& slot, bool first)
      : recipe_(recipe), shared_(shared), slot_(slot), first_(first) {}

  /// Samples the patch into the cluster's first block, and returns whether this is that block.
  KCF_INLINE bool sample() {
    const auto cluster = cooperative_groups::this_cluster();
    const auto blocks = static_cast<int>(cluster.num_blocks());
    const auto rank = static_cast<int>(cluster.block_rank());
    const int rows = kSide * kCell / blocks;
    // A block's shared memory exists only once it has started.
    blocks > 1 ? cluster.sync() : team_sync();
    KCF_TICK();
    const Stage stage = first_ ? Stage::describe_first : Stage::describe_search;
    sample_rows(shared_.job.image, window_for(stage, recipe_, work()), recipe_.grid, rank * rows,
                rows, cluster.map_shared_rank(&shared_.patch[0], 0));
    blocks > 1 ? cluster.sync() : team_sync();
    KCF_TICK();
    return rank == 0;
  }

  KCF_INLINE void run(Stage stage) {
    if (stage == (first_ ? Stage::examine : Stage::locate)) hold_spectra();
    if (stage == Stage::learn_patch) restore_spectra();
    if (stage <= Stage::describe_found) {
      describe_patch(stage, recipe_, work());
    } else {
      run_stage(stage, recipe_, work());
    }
    team_sync();
    KCF_TICK();
  }

  KCF_INLINE void use_patches(int /*stride*/, int /*teams*/) const {}
  KCF_INLINE void forward_features() {
    forward_planes<kChannels>(shared_.filtering.spectra);
    KCF_TICK();
  }
  KCF_INLINE void forward_plane() {
    forward_planes<1>(shared_.filtering.plane);
    KCF_TICK();
  }
  KCF_INLINE void inverse_plane() {
    inverse_of_plane(shared_.filtering.plane);
    KCF_TICK();
  }
  /// Only the background-aware filter asks for this, and its grid does not fit here.
  KCF_INLINE void inverse_features() const { __trap(); }

  KCF_INLINE void publish() const {
    if (!is_leader()) return;
    slot_.job.state = shared_.job.state;
    __threadfence_system();
    *static_cast<volatile int*>(&slot_.finished) = 1;
  }

 private:
  static constexpr int kBins = kChannels * kPlaneFloats / 2;
  static constexpr int kHeld = (kBins + kTeamSize - 1) / kTeamSize;

  KCF_INLINE Work work() const {
    float* model = shared_.job.model;
    __builtin_assume(model != nullptr);
    __builtin_assume(__isGlobal(model));
    return {.job = &shared_.job,
            .progress = &shared_.progress,
            .model = Model(recipe_, Carver(model)),
            .scratch = {.patch = shared_.patch,
                        .gradients = shared_.describing.gradients,
                        .cell_energy = shared_.cell_energy,
                        .likelihood = shared_.likelihood,
                        .patch_energy = &shared_.patch_energy,
                        .row_sums = shared_.locating.row_sums,
                        .score = shared_.locating.score,
                        .colour_counts = shared_.examining.colour_counts,
                        .grey_quads = shared_.examining.grey_quads,
                        .shapes = shared_.examining.shapes},
            .hypothesis = 0,
            .features = shared_.filtering.spectra,
            .feature_stride = kPlaneFloats,
            .spectra = shared_.filtering.spectra,
            .plane = shared_.filtering.plane,
            .plane_spectrum = shared_.filtering.plane};
  }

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
  bool first_;
  __half2 held_[kHeld];

 public:
  int ticks_ = 0;
  long long start_ = clock64();
};

#endif

template <bool kFirst>
__global__ void __launch_bounds__(kTeamSize, 1)
    fused_step([[maybe_unused]] Recipe settings, [[maybe_unused]] Slot* slots) {
#if __CUDA_ARCH__ >= 900
  extern __shared__ __align__(16) std::byte memory[];
  Shared& shared = *reinterpret_cast<Shared*>(memory);
  Slot& slot = slots[blockIdx.x / cooperative_groups::this_cluster().num_blocks()];

  // All but the user's settings are constants, so every size and offset below is one too.
  Recipe recipe = preset_recipe(Preset::standard);
  recipe.filter = settings.filter == Filter::gaussian ? Filter::gaussian : Filter::linear;
  recipe.learning_rate = settings.learning_rate;
  recipe.rotation = settings.rotation;
  recipe.lost_threshold = settings.lost_threshold;
  BlockRunner runner(recipe, shared, slot, kFirst);
  for_each(sizeof(Job) / sizeof(int), [&](int i) {
    reinterpret_cast<int*>(&shared.job)[i] = reinterpret_cast<const int*>(&slot.job)[i];
  });
  if (runner.sample()) step(recipe, runner, kFirst);
#endif
}

}  // namespace

bool prepare_fused_kernel(const Recipe& recipe) {
  if (!recipe.shape_filters || recipe.filter == Filter::background_aware ||
      recipe.grid.width != kSide || recipe.grid.height != kSide) {
    return false;
  }
  int device = 0;
  int limit = 0;
  check(cudaGetDevice(&device), "asking for the current GPU");
  check(cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
        "asking for the GPU's shared memory");
  for (const auto kernel : {fused_step<true>, fused_step<false>}) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading the fused kernel");
    if (attributes.ptxVersion < kMinArchitecture ||
        attributes.sharedSizeBytes + sizeof(Shared) > static_cast<std::size_t>(limit)) {
      return false;
    }
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)),
          "reserving shared memory");
  }
  return true;
}

void launch_fused_step(const Recipe& recipe, Slot* slots, int count, bool first,
                       cudaStream_t stream) {
#ifdef TICKS
  static int calls = 0;
  if (!first && ++calls % 400 == 200) {
    int t[64];
    cudaStreamSynchronize(stream);
    cudaMemcpyFromSymbol(t, g_t, sizeof t);
    printf("TICKS n=%d:", count);
    for (int i = 0; i < 19; ++i) printf(" %d", t[i] - (i ? t[i - 1] : 0));
    puts("");
  }
#endif
  const unsigned blocks = count <= kFewTargets && !getenv("NOCL") ? kClusterBlocks : 1;
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {blocks, 1, 1};
  const cudaLaunchConfig_t launch{.gridDim = count * blocks,
                                  .blockDim = kTeamSize,
                                  .dynamicSmemBytes = sizeof(Shared),
                                  .stream = stream,
                                  .attrs = &cluster,
                                  .numAttrs = blocks > 1 ? 1U : 0U};
  check(cudaLaunchKernelEx(&launch, first ? fused_step<true> : fused_step<false>, recipe, slots),
        "starting the fused kernel");
}

}  // namespace kcf::gpu
