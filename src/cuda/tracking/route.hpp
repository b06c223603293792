#pragma once

#include <memory>
#include <span>

#include "cuda/core/runtime.hpp"
#include "tracking/fft_runner.hpp"

namespace kcf::gpu {

/// A way to take jobs through a step on one stream of the current GPU.
class Route {
 public:
  virtual ~Route() = default;

  /// Makes room for that many jobs. If it throws, the room that there was remains.
  virtual void reserve(std::size_t jobs) = 0;

  /// Queues the step without waiting. The jobs' images must be in the GPU's reach.
  virtual void launch(std::span<const Job> jobs, bool first) = 0;

  /// Waits until the images are read no more, and gives the same jobs their new states.
  virtual void finish(std::span<Job> jobs) = 0;
};

/// One kernel for the whole step; null if that does not serve `recipe` on this GPU.
std::unique_ptr<Route> make_fused_route(const Recipe& recipe, int multiprocessors,
                                        cudaStream_t stream);

/// A kernel for each stage with cuFFT between them, for any recipe. Large batches go through in
/// parts, which bounds the working memory.
class CufftRoute final : public Route {
 public:
  CufftRoute(const Recipe& recipe, Memory memory, cudaStream_t stream)
      : recipe_(recipe), memory_(memory), stream_(stream), device_jobs_(memory) {}

  void reserve(std::size_t jobs) override;
  void launch(std::span<const Job> jobs, bool first) override;
  void finish(std::span<Job> jobs) override;

  Inspection inspect(const Job& job);

 private:
  void send(std::span<const Job> jobs);
  void wait() const;

  Recipe recipe_;
  Memory memory_;
  cudaStream_t stream_;
  Buffer<Job> host_jobs_{Memory::mapped};
  Buffer<Job> device_jobs_;
  std::unique_ptr<FftRunner> runner_;
};

}  // namespace kcf::gpu
