#include "cuda/tracking/network_pass.hpp"
#include "tracking/network_schedule.hpp"

namespace kcf::gpu {
namespace {

constexpr int kListThreads = 512;

/// One block lists the jobs that need the network. Their order varies, and changes no result.
__global__ void __launch_bounds__(kListThreads)
    list_network_jobs(Recipe recipe, Batch batch, network::Job* jobs, network::Output* outputs,
                      int* count) {
  __shared__ int listed;
  if (threadIdx.x == 0) listed = 0;
  __syncthreads();
  for (int i = static_cast<int>(threadIdx.x); i < batch.count; i += kListThreads) {
    const Work work = batch.work(recipe, i);
    work.progress->proposals = nullptr;
    if (!needs_network(recipe, work)) continue;
    const int place = atomicAdd(&listed, 1);
    jobs[place] = network_job(recipe, work);
    work.progress->proposals = outputs + place;
  }
  __syncthreads();
  if (threadIdx.x == 0) *count = listed;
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
  jobs_.reserve(jobs);
  outputs_.reserve(jobs);
  network_->reserve(jobs);
}

void NetworkPass::launch(const Recipe& recipe, const Batch& batch) {
  list_network_jobs<<<1, kListThreads, 0, stream_>>>(recipe, batch, jobs_.data(), outputs_.data(),
                                                     count_.data());
  check(cudaGetLastError(), "listing the network's jobs");
  const network::Jobs listed{jobs_.data(), batch.count, count_.data()};
  if (batch.operation == Operation::start) network_->embed(listed, stream_);
  network_->search(listed, outputs_.data(), stream_);
}

}  // namespace kcf::gpu
