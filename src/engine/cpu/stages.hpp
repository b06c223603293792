#pragma once

#include <functional>

#include "engine/fft_workspace.hpp"
#include "sampling/sampler.hpp"

// The kernels on this thread, with the best instructions that the processor has.

namespace kcf {

namespace network {
class Network;
}

/// Takes a job through an operation. `on_phase`, if there is one, is called as each phase begins.
/// A recipe with a network needs `network`.
void run_on_cpu(Operation operation, Job& job, FftWorkspace& workspace,
                const std::function<void(Phase)>& on_phase = {},
                network::Network* network = nullptr);

/// The name of those instructions.
const char* cpu_instruction_set();

}  // namespace kcf
