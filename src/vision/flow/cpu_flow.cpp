#include <vector>

#include "vision/engines.hpp"
#include "vision/flow/algorithm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/flow/cpu_flow.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.hpp"

KCF_LANES_BEGIN
namespace {

using namespace brox;

class CpuMachine {
 public:
  explicit CpuMachine(std::vector<float>& block) : block_(block) {}

  float* zeros(std::size_t count) {
    block_.assign(count, 0);
    return block_.data();
  }

  template <typename Step>
  HWY_FLATTEN void for_each(cv::Size size, const Step step) {
    const int width = size.width;
    for (int y = 0; y < size.height; ++y) {
      if constexpr (requires { Step::kVectorises; }) {
#pragma omp simd
        for (int x = 0; x < width; ++x) step(x, y);
      } else {
        for (int x = 0; x < width; ++x) step(x, y);
      }
    }
  }

  // Each half sweep follows the one before it a row behind. The result is that of running them one
  // after another, but a row is still in the cache when its next turn comes.
  static void solve(const System& system, Flow& flow, Flow& /*spare*/, int sweeps) {
    const int height = flow.u.height;
    const int halves = 2 * sweeps;
    for (int front = 0; front < height + halves - 1; ++front) {
      for (int half = std::max(0, front - height + 1); half < std::min(halves, front + 1); ++half) {
        relax_row(system, flow, front - half, front % 2);
      }
    }
  }

 private:
  // Relaxes every second pixel from `first` on.
  HWY_FLATTEN static void relax_row(const System system, const Flow flow, int y, int first) {
    const auto relax = [&](int x) {
      const auto at = [&](int dx, int dy) {
        return Motion{flow.u(x + dx, y + dy), flow.v(x + dx, y + dy)};
      };
      const Motion next =
          system_at(system, x, y).relax(at(0, 0), at(-1, 0), at(1, 0), at(0, -1), at(0, 1));
      flow.u(x, y) = next.u;
      flow.v(x, y) = next.v;
    };
    const int width = flow.u.width;
#pragma omp simd
    for (int x = first; x < width; x += 2) relax(x);
  }

  std::vector<float>& block_;
};

void compute_flow(std::vector<float>& block, const BroxOptions& options, const View& first,
                  const View& second, const View& flow) {
  CpuMachine machine(block);
  compute(machine, options, first, second, flow);
}

}  // namespace
KCF_LANES_END

#if HWY_ONCE
namespace kcf {
namespace {

HWY_EXPORT(compute_flow);

class CpuFlow final : public FlowEngine {
 public:
  explicit CpuFlow(const BroxOptions& options) : options_(options) {}

  void compute(const View& first, const View& second, const View& flow, Stream) override {
    HWY_DYNAMIC_DISPATCH(compute_flow)(block_, options_, first, second, flow);
  }

 private:
  BroxOptions options_;
  std::vector<float> block_;
};

}  // namespace

std::unique_ptr<FlowEngine> make_cpu_flow(const BroxOptions& options) {
  return std::make_unique<CpuFlow>(options);
}

}  // namespace kcf
#endif
