#pragma once

#include <memory>

#include "cuda/core/runtime.hpp"
#include "engine/workspace.hpp"
#include "network/network.hpp"

namespace kcf::gpu {

/// The jobs that need the network, in device memory. Their order varies, and changes no result.
struct NetworkList {
  kcf::network::Job* jobs;
  kcf::network::Output* outputs;
  int* origins;  ///< The place of each in its batch.
  int* count;

#ifdef __CUDACC__
  /// Returns where its proposals will be.
  __device__ const kcf::network::Output* add(const kcf::network::Job& job, int origin) const {
    const int place = atomicAdd(count, 1);
    jobs[place] = job;
    origins[place] = origin;
    return outputs + place;
  }
#endif
};

/// Takes the jobs of a batch that need the network through it together. Which they are is decided
/// on the GPU, so the host never waits to hear.
class NetworkPass {
 public:
  /// On the current GPU, with room for one job.
  NetworkPass(const kcf::network::Model& model, cudaStream_t stream);

  /// Makes room for batches of that many jobs. If it throws, the room that there was remains.
  void reserve(int jobs);

  /// Queues the emptying of the list, which kernels may then add to.
  NetworkList begin_list();

  /// Queues a new list of those of a batch's jobs that need the network.
  void list(const Recipe& recipe, const Batch& batch);

  /// Queues the network on the list, which is from a batch of `most` jobs.
  void run(Operation operation, int most);

 private:
  cudaStream_t stream_;
  std::unique_ptr<kcf::network::Network> network_;
  Buffer<int> count_{1, Memory::device};
  Buffer<int> origins_{1, Memory::device};
  Buffer<kcf::network::Job> jobs_{1, Memory::device};
  Buffer<kcf::network::Output> outputs_{1, Memory::device};
};

}  // namespace kcf::gpu
