// Each stage as a kernel of its own, on memory that cuFFT can reach between them.

#define KCF_TEAM_SIZE 512
// The host puts the stages in order.
#define KCF_SCHEDULE inline

#include "cuda/core/runtime.hpp"
#include "cuda/engine/binning.cuh"
#include "cuda/engine/kernels.hpp"
#include "engine/kernels/pipeline-inl.hpp"

namespace kcf::gpu {
namespace {

/// One block for each team.
template <auto kStage>
__global__ void __launch_bounds__(kTeamSize, 2) stage_kernel(Recipe recipe, Batch batch) {
  const Work work = batch.work(recipe, static_cast<int>(blockIdx.x));
  if (batch.phase >= Phase::learn && work.progress->weight == 0) return;
  kStage(recipe, work);
}

/// One warp for each job.
__global__ void fetch_jobs(const Slot* slots, Job* jobs) {
  for (unsigned i = threadIdx.x; i < sizeof(Job) / sizeof(int); i += kWarp) {
    reinterpret_cast<int*>(jobs + blockIdx.x)[i] =
        reinterpret_cast<const int*>(&slots[blockIdx.x].job)[i];
  }
}

/// One warp for each job.
__global__ void finish_jobs(const Job* jobs, Slot* slots) {
  slots[blockIdx.x].finish(jobs[blockIdx.x]);
}

/// The runner of kernels/schedule-inl.hpp, for a batch.
struct BatchRunner {
  void begin(Phase phase) const { workspace.begin(phase); }

  template <auto kStage>
  void run() const {
    const Batch& batch = workspace.batch();
    stage_kernel<kStage>
        <<<batch.count * batch.teams, kTeamSize, 0, stream>>>(workspace.recipe(), batch);
    check(cudaGetLastError(), "starting a tracking stage");
  }

  void transform(Transform which) const { workspace.transform(which); }

  bool run_network() const {
    network->list(workspace.recipe(), workspace.batch());
    network->run(workspace.batch().operation, workspace.batch().count);
    return true;
  }

  void publish() const {
    const Batch& batch = workspace.batch();
    finish_jobs<<<batch.count, kWarp, 0, stream>>>(batch.jobs, slots);
    check(cudaGetLastError(), "fetching the results");
  }

  /// `stage_kernel` skips the others.
  bool keep_learners() const { return true; }

  FftWorkspace& workspace;
  NetworkPass* network;
  Slot* slots;
  cudaStream_t stream;
};

/// A runner that only loads the kernels.
struct Loader {
  void begin(Phase /*phase*/) const {}
  template <auto kStage>
  void run() const {
    load_kernel(stage_kernel<kStage>);
  }
  void transform(Transform /*which*/) const {}
  bool run_network() const { return true; }
  void publish() const { load_kernel(finish_jobs); }
  bool keep_learners() const { return true; }
};

}  // namespace

void launch_stages(Operation operation, std::span<Slot> slots, Job* jobs, FftWorkspace& workspace,
                   NetworkPass* network, cudaStream_t stream) {
  fetch_jobs<<<slots.size(), kWarp, 0, stream>>>(slots.data(), jobs);
  workspace.begin(operation, jobs, static_cast<int>(slots.size()));
  const BatchRunner runner{workspace, network, slots.data(), stream};
  run_operation(operation, workspace.recipe(), runner);
}

void load_stages(const Recipe& recipe) {
  load_kernel(fetch_jobs);
  const Loader loader;
  run_operation(Operation::start, recipe, loader);
  run_operation(Operation::track, recipe, loader);
}

}  // namespace kcf::gpu
