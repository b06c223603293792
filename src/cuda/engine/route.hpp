#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <span>
#include <string>

#include "cuda/core/warp.hpp"
#include "engine/job.hpp"
#include "kcf/matrix.hpp"
#include "network/model.hpp"

namespace kcf::gpu {

/// A job in mapped memory, through which it crosses the bus both ways without a copy.
struct alignas(64) Slot {
  Job job;

  /// Set once the job has its outputs and its frame is read no more. That is before the model has
  /// learnt, so the host has the results while the GPU still trains.
  int finished;

#ifdef __CUDACC__
  /// For one whole warp. Its writes cross the bus in a few packets.
  __device__ void finish(const Job& done) {
    const unsigned lane = threadIdx.x % kWarp;
    const auto copy = [lane](const auto& from, auto& to) {
      for (unsigned i = lane; i < sizeof(from) / sizeof(int); i += kWarp) {
        reinterpret_cast<int*>(&to)[i] = reinterpret_cast<const int*>(&from)[i];
      }
    };
    copy(done.state, job.state);
    copy(done.seen, job.seen);
    copy(done.belief, job.belief);
    __threadfence_system();
    __syncwarp();
    if (lane == 0) *static_cast<volatile int*>(&finished) = 1;
  }
#endif
};

/// A way to take jobs through an operation on one stream of the current GPU.
class Route {
 public:
  virtual ~Route() = default;

  /// Makes room for that many jobs. If it throws, the room that there was remains.
  virtual void reserve(std::size_t /*jobs*/) {}

  /// Its name, and how it is set up.
  virtual std::string describe() const = 0;

  /// The jobs that keep the GPU busy while the host writes the rest of a long list.
  virtual std::size_t head_start() const = 0;

  /// Whether a job may bring its window as `sampled`.
  virtual bool takes_sampled_windows() const { return false; }

  /// Queues the operation without waiting. All that the jobs point to must be in the GPU's reach.
  virtual void launch(Operation operation, std::span<Slot> slots) = 0;
};

/// One kernel for a whole operation; null if that does not run `recipe` on this GPU.
std::unique_ptr<Route> make_fused_route(const Recipe& recipe, const kcf::network::Model* weights,
                                        const cudaDeviceProp& gpu, cudaStream_t stream);

/// A kernel for each stage with cuFFT between them, for any recipe. `weights` is null unless it has
/// a network.
std::unique_ptr<Route> make_cufft_route(const Recipe& recipe, const kcf::network::Model* weights,
                                        Memory memory, cudaStream_t stream);

}  // namespace kcf::gpu
