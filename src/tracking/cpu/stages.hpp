#pragma once

#include "tracking/pipeline.hpp"
#include "tracking/workspace.hpp"

namespace kcf {

/// Runs a stage on this thread, with the best instructions that the processor has.
void run_cpu_stage(Stage stage, const Recipe& recipe, const Work& work);

/// The name of those instructions.
const char* cpu_instruction_set();

}  // namespace kcf
