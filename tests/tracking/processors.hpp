#pragma once

#include <hwy/targets.h>

#include <ostream>
#include <vector>

#include "kcf/options.hpp"
#include "support/environment.hpp"

namespace kcf::test {

struct Processor {
  Backend backend;
  std::int64_t instructions = 0;  ///< One of Highway's targets, for the CPU.
};

inline std::ostream& operator<<(std::ostream& out, const Processor& processor) {
  return out << (processor.backend == Backend::cpu ? hwy::TargetName(processor.instructions)
                                                   : to_string(processor.backend));
}

/// One test body for each build of the kernels: every instruction set, and both GPU routes. `cuda`
/// takes the fused route on 24x24 and 32x32 cells, except for `classic`.
class EveryProcessor : public testing::TestWithParam<Processor> {
 public:
  static std::vector<Processor> all() {
    std::vector<Processor> processors{{Backend::cufft}, {Backend::cuda}};
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      processors.push_back({Backend::cpu, target});
    }
    return processors;
  }

 protected:
  void SetUp() override {
    KCF_NEEDS_BACKEND(GetParam().backend);
    hwy::SetSupportedTargetsForTest(GetParam().instructions);
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  static Options options(Preset preset) {
    Options options(preset);
    options.backend = GetParam().backend;
    return options;
  }
};

#define KCF_INSTANTIATE_PROCESSORS(suite)                                     \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(EveryProcessor::all()), \
                           testing::PrintToStringParamName())

}  // namespace kcf::test
