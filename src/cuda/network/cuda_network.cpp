#include <algorithm>
#include <span>

#include "cuda/network/kernels.hpp"
#include "cuda/network/weights.hpp"

namespace kcf::gpu::network {
namespace {

/// The most jobs in a part. Each takes 313 KB.
constexpr int kMostJobs = 1024;

/// Enough blocks to keep a multiprocessor busy to the end of a kernel.
constexpr int kBlocksPerProcessor = 12;

int multiprocessors() {
  int device = 0;
  int count = 0;
  check(cudaGetDevice(&device), "asking for the current GPU");
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device),
        "asking for the GPU's size");
  return count;
}

struct Workspace {
  void reserve(int count) {
    narrow.reserve(count * Part::kNarrowValues);
    wide.reserve(count * Part::kWideValues);
    sums.reserve(count * Part::kSumValues);
    jobs = std::max(jobs, count);
  }

  int jobs = 0;
  Buffer<__half> narrow;
  Buffer<__half> wide;
  Buffer<float> sums;
};

class CudaNetwork final : public Network {
 public:
  explicit CudaNetwork(const Model& model)
      : fill_index_(constants_of(model.version).fill_index()),
        search_side_(constants_of(model.version).search_side()),
        wanted_blocks_(kBlocksPerProcessor * multiprocessors()),
        weights_(model) {
    prepare_head();
    workspace_.reserve(1);
  }

  void reserve(int jobs) override { workspace_.reserve(std::min(jobs, kMostJobs)); }

  void embed(const Jobs& jobs, Stream stream) override {
    for_parts(jobs, false, [&](const Part& part) {
      measure_fill(part, fill_index_, stream);
      run_backbone(part, kTemplateSide, stream);
      store_templates(part, fill_index_, stream);
    });
  }

  void search(const Jobs& jobs, Output* outputs, Stream stream) override {
    for_parts(jobs, true, [&](const Part& part) {
      run_backbone(part, search_side_, stream);
      run_head(part, weights_.head, outputs, stream);
    });
  }

 private:
  template <typename Queue>
  void for_parts(const Jobs& jobs, bool searches, const Queue& queue) const {
    for (int first = 0; first < jobs.size; first += workspace_.jobs) {
      queue(Part{jobs, first, std::min(jobs.size - first, workspace_.jobs), searches,
                 workspace_.narrow.data(), workspace_.wide.data(), workspace_.sums.data()});
    }
    check(cudaGetLastError(), "starting the network");
  }

  void run_backbone(const Part& part, int crop_side, cudaStream_t stream) const {
    const BlockLayers& stem = weights_.backbone.front();
    WideShape shape = run_stem(part, stem, crop_side, fill_index_, stream);
    excite_stem(part, stem, shape, stream);
    for (const BlockLayers& block : std::span(weights_.backbone).subspan(1)) {
      shape = run_expansion(part, block, shape.side, wanted_blocks_, stream);
      run_projection(part, block, shape, stream);
    }
  }

  int fill_index_;
  int search_side_;
  int wanted_blocks_;
  Weights weights_;
  Workspace workspace_;
};

}  // namespace
}  // namespace kcf::gpu::network

namespace kcf::network {

Network* kcf_cuda_make_network(const Model& model) { return new gpu::network::CudaNetwork(model); }

}  // namespace kcf::network
