#include <atomic>
#include <bit>
#include <thread>

#include "cuda/tracking/kernels.hpp"
#include "cuda/tracking/route.hpp"

namespace kcf::gpu {
namespace {

/// Jobs and results cross the bus through mapped slots, so a step is one launch and no copy. The
/// results are back while the kernel still trains; the next step queues behind it.
class FusedRoute final : public Route {
 public:
  FusedRoute(const Recipe& recipe, cudaStream_t stream) : recipe_(recipe), stream_(stream) {}

  void reserve(std::size_t jobs) override { slots_.reserve(std::bit_ceil(jobs)); }

  void launch(std::span<const Job> jobs, bool first) override {
    for (std::size_t i = 0; i < jobs.size(); ++i) slots_.data()[i] = {jobs[i], 0};
    launch_fused_step(recipe_, slots_.data(), static_cast<int>(jobs.size()), first, stream_);
  }

  void finish(std::span<Job> jobs) override {
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      Slot& slot = slots_.data()[i];
      wait_for(slot);
      jobs[i].state = slot.job.state;
    }
  }

 private:
  /// Asking the driver takes longer than reading the flag, so it is asked only now and then, which
  /// still notices a kernel that failed.
  void wait_for(Slot& slot) const {
    constexpr unsigned kReadsPerQuery = 1U << 17;
    const std::atomic_ref<int> finished(slot.finished);
    for (unsigned reads = 1; finished.load(std::memory_order_acquire) == 0; ++reads) {
      if (reads % kReadsPerQuery != 0) continue;
      const cudaError_t status = cudaStreamQuery(stream_);
      if (status != cudaErrorNotReady) check(status, "tracking");
      std::this_thread::yield();
    }
  }

  Recipe recipe_;
  cudaStream_t stream_;
  Buffer<Slot> slots_{Memory::mapped};
};

}  // namespace

std::unique_ptr<Route> make_fused_route(const Recipe& recipe, cudaStream_t stream) {
  return prepare_fused_kernel(recipe) ? std::make_unique<FusedRoute>(recipe, stream) : nullptr;
}

}  // namespace kcf::gpu
