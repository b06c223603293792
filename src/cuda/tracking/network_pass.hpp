#pragma once

#include <memory>

#include "cuda/core/runtime.hpp"
#include "network/network.hpp"
#include "tracking/workspace.hpp"

namespace kcf::gpu {

/// Takes the jobs of a batch that need the network through it together. Which they are is decided
/// on the GPU, so the host never waits to hear.
class NetworkPass {
 public:
  /// On the current GPU, with room for one job.
  NetworkPass(const kcf::network::Model& model, cudaStream_t stream);

  /// Makes room for batches of that many jobs. If it throws, the room that there was remains.
  void reserve(int jobs);

  /// Queues `run_network` of kernels/schedule-inl.hpp.
  void launch(const Recipe& recipe, const Batch& batch);

 private:
  cudaStream_t stream_;
  std::unique_ptr<kcf::network::Network> network_;
  Buffer<int> count_{1, Memory::device};
  Buffer<kcf::network::Job> jobs_{1, Memory::device};
  Buffer<kcf::network::Output> outputs_{1, Memory::device};
};

}  // namespace kcf::gpu
