// A detector's work before and after its network.

#define KCF_TEAM_SIZE 256

#include <cuda_fp16.h>

#include "cuda/core/streams.hpp"
#include "cuda/sampling/thread_lanes.cuh"
// The lanes come first.
#include "cuda/engine/kernels.hpp"
#include "detect/gpu_stages.hpp"
#include "detect/letterbox-inl.hpp"

namespace kcf::gpu {
namespace {

using detect::Candidate;
using detect::Head;
using detect::Letterbox;

// One block for each row, with the row's pixels in shared memory.
template <typename Element>
__global__ void __launch_bounds__(kTeamSize)
    fill_planes(ImageView image, Letterbox box, Element* planes) {
  extern __shared__ Pixel row[];
  letterbox_row(letterbox_taps(image, box), box, static_cast<int>(blockIdx.x), row, planes);
}

// One thread for each row of outputs, and a row of blocks for each picture.
template <typename Element>
__global__ void __launch_bounds__(kTeamSize)
    find_candidates(Head head, float min_score, Candidate* list, int* count) {
  const int row = static_cast<int>(blockIdx.x) * kTeamSize + thread_index();
  Candidate found;
  if (row < head.rows &&
      detect::read_candidate<Element>(head, static_cast<int>(blockIdx.y), row, min_score, found)) {
    list[atomicAdd(count, 1)] = found;
  }
}

class Stages : public detect::GpuStages {
 public:
  explicit Stages(int device) : device_(device) {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const DeviceScope scope(device_);
    return {kcf_cuda_allocate(bytes, Memory::device),
            [](void* memory) { kcf_cuda_free(memory, Memory::device); }};
  }

  void letterbox(const Frame& frame, const Letterbox& box, bool is_half, void* planes) override {
    const DeviceScope scope(device_);
    join_(frame.stream(), stream_);
    ImageView image = layout_of(frame);
    if (has_levels(frame.format())) {
      launch_levels(image, levels_.data(), stream_);
      image.device_levels = levels_.data();
    }
    const std::size_t shared = box.width * sizeof(Pixel);
    if (is_half) {
      fill_planes<<<box.height, kTeamSize, shared, stream_>>>(image, box,
                                                              static_cast<__half*>(planes));
    } else {
      fill_planes<<<box.height, kTeamSize, shared, stream_>>>(image, box,
                                                              static_cast<float*>(planes));
    }
    check(cudaGetLastError(), "resizing a frame");
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    const DeviceScope scope(device_);
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying a tensor");
  }

  void wait() override {
    const DeviceScope scope(device_);
    wait_until_idle(stream_);
  }

  void follow_default_stream() override {
    const DeviceScope scope(device_);
    join_(nullptr, stream_);
  }

  std::vector<Candidate> candidates(const Head& head, bool is_half, int pictures,
                                    float min_score) override {
    const DeviceScope scope(device_);
    list_.reserve(std::size_t{1} * pictures * head.rows);
    check(cudaMemsetAsync(count_.data(), 0, sizeof(int), stream_), "decoding boxes");
    const dim3 blocks((head.rows + kTeamSize - 1) / kTeamSize, pictures);
    (is_half ? find_candidates<__half> : find_candidates<float>)<<<blocks, kTeamSize, 0, stream_>>>(
        head, min_score, list_.data(), count_.data());
    check(cudaGetLastError(), "decoding boxes");
    copy(total_.data(), count_.data(), sizeof(int));
    wait();
    return {list_.data(), list_.data() + *total_.data()};
  }

 private:
  int device_;
  OwnStream stream_;
  StreamJoin join_;
  Buffer<Levels> levels_{1, Memory::device};
  Buffer<int> count_{1, Memory::device};
  Buffer<int> total_{1, Memory::mapped};
  Buffer<Candidate> list_{Memory::mapped};
};

}  // namespace
}  // namespace kcf::gpu

void kcf::detect::kcf_cuda_new_detector_stages(int device, std::unique_ptr<GpuStages>& made) {
  gpu::require_usable(device);
  const gpu::DeviceScope scope(device);
  made = std::make_unique<gpu::Stages>(device);
}
