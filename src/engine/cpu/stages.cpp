#include "engine/cpu/stages.hpp"

#include "network/network.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/stages.cpp"
#include <hwy/foreach_target.h>

#include "engine/cpu/binning-inl.hpp"

KCF_LANES_BEGIN
constexpr auto sample_patch = sample_on_cpu;
KCF_LANES_END

#include "engine/kernels/pipeline-inl.hpp"

KCF_LANES_BEGIN

// Taking copies tells the compiler that no store into the arrays changes them.
template <auto kStage>
HWY_NOINLINE void run_team(Recipe recipe, Work work) {
  kStage(recipe, work);
}

/// The runner of kernels/schedule-inl.hpp, for one job on one thread.
struct ThreadRunner {
  void begin(Phase phase) const {
    if (on_phase) on_phase(phase);
    workspace.begin(phase);
  }

  template <auto kStage>
  void run() const {
    for (int team = 0; team < workspace.batch().teams; ++team) {
      run_team<kStage>(workspace.recipe(), workspace.batch().work(workspace.recipe(), team));
    }
  }

  void transform(Transform which) const { workspace.transform(which); }

  bool run_network() const {
    const Work work = workspace.batch().work(workspace.recipe(), 0);
    work.progress->proposals = nullptr;
    if (!needs_network(workspace.recipe(), work)) return true;
    const network::Job job = network_job(workspace.recipe(), work);
    if (work.operation == Operation::start) network->embed({&job, 1}, nullptr);
    network->search({&job, 1}, &proposals, nullptr);
    work.progress->proposals = &proposals;
    return true;
  }

  void publish() const {}
  bool keep_learners() const { return workspace.batch().progress->weight > 0; }

  FftWorkspace& workspace;
  const std::function<void(Phase)>& on_phase;
  network::Network* network;
  network::Output& proposals;
};

void run_here(FftWorkspace& workspace, const std::function<void(Phase)>& on_phase,
              network::Network* network) {
  network::Output proposals;
  const ThreadRunner runner{workspace, on_phase, network, proposals};
  run_operation(workspace.batch().operation, workspace.recipe(), runner);
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

KCF_LANES_END

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(run_here);
HWY_EXPORT(instruction_set);

void run_on_cpu(Operation operation, Job& job, FftWorkspace& workspace,
                const std::function<void(Phase)>& on_phase, network::Network* network) {
  workspace.begin(operation, &job, 1);
  HWY_DYNAMIC_DISPATCH(run_here)(workspace, on_phase, network);
}

const char* cpu_instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace kcf
#endif
