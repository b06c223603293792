// Chooses a fused kernel and a policy for a recipe and a GPU, and launches it.

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>

#include "core/text.hpp"
#include "cuda/core/runtime.hpp"
#include "cuda/engine/fused/launch.hpp"

namespace kcf::gpu {
namespace {

constexpr std::size_t kKilobyte = 1024;

/// The first architecture with clusters.
constexpr int kClusterArchitecture = 90;

/// The class that KCF_SHARED_MEMORY_KB holds the kernel to, if it is set.
std::optional<int> forced_kilobytes() {
  const char* value = std::getenv("KCF_SHARED_MEMORY_KB");
  if (value == nullptr || *value == '\0') return {};
  for (const Policy& policy : kPolicies) {
    if (std::to_string(policy.shared_kb) == value) return policy.shared_kb;
  }
  throw InvalidArgument(text("KCF_SHARED_MEMORY_KB must be 64, 99, 163 or 227, got '", value, "'"));
}

/// How a kernel is launched on one GPU.
struct Plan {
  void (*kernel)(FusedArguments);
  int threads;
  int shared_kb;
  Spill spill;
  std::size_t shared_bytes;
  std::size_t spilled_bytes;  ///< For each block.
  bool clusters = false;
};

/// The launch of `jobs` jobs with `blocks` blocks each.
class Launch {
 public:
  Launch(const Plan& plan, std::size_t jobs, unsigned blocks, cudaStream_t stream)
      : config_{.gridDim = static_cast<unsigned>(jobs) * blocks,
                .blockDim = static_cast<unsigned>(plan.threads),
                .dynamicSmemBytes = plan.shared_bytes,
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
bool clusters_fit(const Plan& plan) {
  int clusters = 0;
  const cudaError_t status = cudaOccupancyMaxActiveClusters(
      &clusters, plan.kernel, Launch(plan, 1, kClusterBlocks, nullptr).config());
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess && clusters > 0;
}

/// Loads the kernel. Empty if it does not fit the GPU's class.
std::optional<Plan> make_plan(const FusedKernel& fused, const cudaDeviceProp& gpu) {
  const std::optional<int> forced = forced_kilobytes();
  const int most = static_cast<int>(gpu.sharedMemPerBlockOptin / kKilobyte);
  const auto policy = std::find_if(kPolicies.rbegin(), kPolicies.rend(), [&](const Policy& one) {
    return one.shared_kb <= std::min(most, forced.value_or(most));
  });
  if (policy == kPolicies.rend()) return {};

  const Spill spill = fused.spilling != nullptr ? policy->large_spill : Spill::nothing;
  const std::size_t spilled = spill == Spill::planes   ? fused.planes
                              : spill == Spill::pixels ? fused.pixels
                                                       : 0;
  Plan plan{.kernel = spill == Spill::nothing ? fused.whole : fused.spilling,
            .threads = fused.threads,
            .shared_kb = policy->shared_kb,
            .spill = spill,
            .shared_bytes = fused.planes + fused.pixels + fused.rest - spilled,
            .spilled_bytes = spilled};
  const cudaFuncAttributes attributes = load_kernel(plan.kernel);
  const std::size_t ceiling = policy->shared_kb * kKilobyte - attributes.sharedSizeBytes;
  if (plan.shared_bytes > ceiling) return {};
  // Trackers under other policies may share the kernel, so its limit is the GPU's.
  check(cudaFuncSetAttribute(
            reinterpret_cast<const void*>(plan.kernel), cudaFuncAttributeMaxDynamicSharedMemorySize,
            static_cast<int>(gpu.sharedMemPerBlockOptin - attributes.sharedSizeBytes)),
        "reserving shared memory");
  plan.clusters =
      policy->clusters && attributes.ptxVersion >= kClusterArchitecture && clusters_fit(plan);
  return plan;
}

class FusedRoute final : public Route {
 public:
  FusedRoute(const Recipe& recipe, const kcf::network::Model* weights, const Plan& plan,
             int multiprocessors, cudaStream_t stream)
      : plan_(plan),
        multiprocessors_(multiprocessors),
        stream_(stream),
        spilled_(plan.spilled_bytes, Memory::device),
        network_(weights != nullptr ? std::make_unique<NetworkPass>(*weights, stream) : nullptr) {
    arguments_.recipe = recipe;
    arguments_.spill = plan.spill;
  }

  std::string describe() const override {
    return text("fused route for ", plan_.shared_kb, " KB", plan_.clusters ? " with clusters" : "");
  }

  void reserve(std::size_t jobs) override {
    jobs = std::min<std::size_t>(jobs, kMostJobsWithMemory);
    if (jobs <= room_) return;
    spilled_.reserve(jobs * plan_.spilled_bytes);
    if (network_) network_->reserve(static_cast<int>(jobs));
    room_ = jobs;
  }

  /// One wave of blocks. The network's kernels need a long list to fill the GPU.
  std::size_t head_start() const override {
    return network_ ? kMostJobsWithMemory : 2 * multiprocessors_;
  }

  bool takes_sampled_windows() const override { return true; }

  void launch(Operation operation, std::span<Slot> slots) override {
    const bool needs_room = network_ || plan_.spill != Spill::nothing;
    while (!slots.empty()) {
      const std::size_t count = needs_room ? std::min(slots.size(), room_) : slots.size();
      launch_part(operation, slots.first(count));
      slots = slots.subspan(count);
    }
  }

 private:
  void launch_part(Operation operation, std::span<Slot> slots) {
    const bool consults =
        network_ && (operation == Operation::start || operation == Operation::track);
    arguments_.operation = operation;
    arguments_.slots = slots.data();
    arguments_.spilled = spilled_.data();
    arguments_.answered = false;
    if (consults) arguments_.network = network_->begin_list();
    arguments_.are_few = slots.size() <= kFewJobs;
    for (std::size_t i = 0; arguments_.are_few && i < slots.size(); ++i)
      arguments_.few[i] = slots[i].job;
    start_kernel(slots.size(), plan_.clusters && arguments_.are_few ? kClusterBlocks : 1);
    if (!consults) return;
    network_->run(operation, static_cast<int>(slots.size()));
    arguments_.answered = true;
    start_kernel(slots.size(), 1);
  }

  void start_kernel(std::size_t jobs, unsigned blocks) {
    void* parameter = &arguments_;
    check(cudaLaunchKernelExC(Launch(plan_, jobs, blocks, stream_).config(),
                              reinterpret_cast<const void*>(plan_.kernel), &parameter),
          "starting the fused kernel");
  }

  Plan plan_;
  std::size_t multiprocessors_;
  cudaStream_t stream_;
  FusedArguments arguments_{};
  std::size_t room_ = 1;  ///< The jobs that there is device memory for.
  Buffer<std::byte> spilled_;
  std::unique_ptr<NetworkPass> network_;
};

}  // namespace

std::unique_ptr<Route> make_fused_route(const Recipe& recipe, const kcf::network::Model* weights,
                                        const cudaDeviceProp& gpu, cudaStream_t stream) {
  for (const FusedKernel& fused : {small_fused_kernel(), large_fused_kernel()}) {
    if (!fused.runs(recipe)) continue;
    if (const std::optional<Plan> plan = make_plan(fused, gpu)) {
      return std::make_unique<FusedRoute>(recipe, weights, *plan, gpu.multiProcessorCount, stream);
    }
  }
  return nullptr;
}

}  // namespace kcf::gpu
