#include "cuda/core/warp.hpp"
#include "cuda/engine/network_pass.hpp"
#include "engine/network_schedule.hpp"

namespace kcf::gpu {
namespace {

/// One thread for each job.
__global__ void list_network_jobs(Recipe recipe, Batch batch, NetworkList list) {
  const int i = static_cast<int>(blockIdx.x * kWarp + threadIdx.x);
  if (i >= batch.count) return;
  const Work work = batch.work(recipe, i);
  work.progress->proposals =
      needs_network(recipe, work) ? list.add(network_job(recipe, work), i) : nullptr;
}

}  // namespace

NetworkPass::NetworkPass(const network::Model& model, cudaStream_t stream)
    : stream_(stream), network_(network::kcf_cuda_make_network(model)) {
  load_kernel(list_network_jobs);
  // The count is still 0, so these only load the network's kernels.
  const network::Jobs none{jobs_.data(), 1, count_.data()};
  network_->embed(none, stream_);
  network_->search(none, outputs_.data(), stream_);
}

void NetworkPass::reserve(int jobs) {
  origins_.reserve(jobs);
  jobs_.reserve(jobs);
  outputs_.reserve(jobs);
  network_->reserve(jobs);
}

NetworkList NetworkPass::begin_list() {
  check(cudaMemsetAsync(count_.data(), 0, sizeof(int), stream_), "emptying the network's list");
  return {jobs_.data(), outputs_.data(), origins_.data(), count_.data()};
}

void NetworkPass::list(const Recipe& recipe, const Batch& batch) {
  const NetworkList list = begin_list();
  list_network_jobs<<<(batch.count + kWarp - 1) / kWarp, kWarp, 0, stream_>>>(recipe, batch, list);
  check(cudaGetLastError(), "listing the network's jobs");
}

void NetworkPass::run(Operation operation, int most) {
  const network::Jobs listed{jobs_.data(), most, count_.data()};
  if (operation == Operation::start) network_->embed(listed, stream_);
  network_->search(listed, outputs_.data(), stream_);
}

}  // namespace kcf::gpu
