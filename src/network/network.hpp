#pragma once

#include <memory>

#include "kcf/export.hpp"
#include "kcf/stream.hpp"
#include "network/job.hpp"
#include "network/model.hpp"

namespace kcf::network {

/// A list of jobs. For the GPU, both pointers are to device or mapped memory, which is read when
/// the work runs, so an earlier kernel on the stream may write it.
struct Jobs {
  const Job* list;
  int size;

  /// If not null, only the first `*count` of the `size` jobs are done.
  const int* count = nullptr;
};

/// Runs a model. A job's result repeats exactly, whatever else is in the list.
///
/// On the CPU a call works on the caller's thread and ignores `stream`. Several threads may call at
/// once. Memory is allocated only when more calls overlap than ever before.
///
/// On the GPU a call only queues kernels on `stream`: it neither waits nor allocates, and may be
/// captured in a graph. The network's device must be current. Calls share one workspace, so their
/// work must not overlap.
class Network {
 public:
  virtual ~Network() = default;

  /// Makes room for the GPU to work on `jobs` at once, up to a bound.
  /// Longer lists go through in parts. There is room for one at first. The CPU needs none.
  /// @throws OutOfMemory, and keeps the room that it had.
  virtual void reserve(int jobs) = 0;

  /// Writes each job's template to its `features`.
  virtual void embed(const Jobs& jobs, Stream stream) = 0;

  /// Looks for each job's template round its centre, and writes `outputs[i]` for job `i`.
  virtual void search(const Jobs& jobs, Output* outputs, Stream stream) = 0;
};

/// @throws Unavailable if the processor is too old for the runtime.
std::unique_ptr<Network> make_cpu_network(std::shared_ptr<const Model> model);

/// In the CUDA module: a network on the current GPU, with its own copy of the weights. The caller
/// owns it.
extern "C" KCF_API Network* kcf_cuda_make_network(const Model& model);

}  // namespace kcf::network
