#include <algorithm>
#include <bit>

#include "cuda/core/runtime.hpp"
#include "cuda/engine/kernels.hpp"
#include "cuda/fft/cufft_fft.hpp"

namespace kcf::gpu {
namespace {

/// The jobs that go through at a time. So much working memory fills the largest GPUs several times.
int most_at_a_time(const Recipe& recipe) {
  constexpr std::size_t kMaxWorkingBytes = std::size_t{640} << 20;
  constexpr std::size_t kMaxJobs = 4096;
  const std::size_t fit = kMaxWorkingBytes / FftWorkspace::bytes_per_job(recipe);
  return static_cast<int>(std::bit_floor(std::clamp<std::size_t>(fit, 1, kMaxJobs)));
}

/// Long lists go through in parts, which bounds the working memory.
class CufftRoute final : public Route {
 public:
  CufftRoute(const Recipe& recipe, const network::Model* weights, Memory memory,
             cudaStream_t stream)
      : most_(most_at_a_time(recipe)),
        stream_(stream),
        jobs_(most_, memory),
        workspace_(recipe, most_, memory,
                   [&] { return make_planned_fft(stream, recipe.hypotheses()); }),
        network_(weights != nullptr ? std::make_unique<NetworkPass>(*weights, stream) : nullptr) {
    load_stages(recipe);
  }

  /// Outgrown memory is kept, so the room grows in few, large steps.
  void reserve(std::size_t jobs) override {
    int room = most_;
    while (room / 8 >= std::max<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(jobs), 1)) room /= 8;
    if (jobs <= static_cast<std::size_t>(workspace_.capacity())) return;
    if (network_) network_->reserve(room);
    workspace_.reserve(room);
  }

  std::string describe() const override { return "cuFFT route"; }

  std::size_t head_start() const override { return workspace_.capacity(); }

  void launch(Operation operation, std::span<Slot> slots) override {
    while (!slots.empty()) {
      const std::size_t count = std::min<std::size_t>(slots.size(), workspace_.capacity());
      launch_stages(operation, slots.first(count), jobs_.data(), workspace_, network_.get(),
                    stream_);
      slots = slots.subspan(count);
    }
  }

 private:
  int most_;
  cudaStream_t stream_;
  Buffer<Job> jobs_;
  FftWorkspace workspace_;
  std::unique_ptr<NetworkPass> network_;
};

}  // namespace

std::unique_ptr<Route> make_cufft_route(const Recipe& recipe, const network::Model* weights,
                                        Memory memory, cudaStream_t stream) {
  return std::make_unique<CufftRoute>(recipe, weights, memory, stream);
}

}  // namespace kcf::gpu
