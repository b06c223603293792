#include "detect/preprocessor.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

#include "core/cuda_module.hpp"
#include "core/pixels.hpp"

namespace kcf::detect {
namespace {

void fill_on_host(const Frame& frame, const Letterbox& box, bool is_half, void* planes) {
  if (!is_half) return letterbox_on_cpu(view_of(frame), box, static_cast<float*>(planes));
  cv::Mat1f singles(3, box.plane_size());
  letterbox_on_cpu(view_of(frame), box, singles[0]);
  singles.convertTo(cv::Mat(singles.size(), CV_16F, planes), CV_16F);
}

}  // namespace

GpuStages& Preprocessor::gpu() {
  if (!gpu_) KCF_CUDA(kcf_cuda_new_detector_stages)(device_, gpu_);
  return *gpu_;
}

char* Preprocessor::reserve(bool on_gpu, std::size_t bytes) {
  Room& room = rooms_[on_gpu ? 1 : 0];
  if (room.bytes < bytes || room.memory.use_count() > 1) {
    room = {on_gpu ? gpu().allocate(bytes) : std::shared_ptr<char[]>(new char[bytes]()), bytes};
  }
  return static_cast<char*>(room.memory.get());
}

Tensor Preprocessor::run(std::span<const Frame> frames, std::span<const Letterbox> boxes, int batch,
                         bool is_half, bool on_gpu) {
  const std::size_t bytes = std::size_t{is_half ? 6U : 12U} * boxes[0].plane_size();
  char* const tensor = reserve(on_gpu, batch * bytes);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Frame frame = reachable(frames[i], device_);
    const bool is_in_place = frame.is_on_device() == on_gpu;
    char* const planes = (is_in_place ? tensor : reserve(!on_gpu, batch * bytes)) + i * bytes;
    if (frame.is_on_device()) {
      gpu().letterbox(frame, boxes[i], is_half, planes);
    } else {
      fill_on_host(frame, boxes[i], is_half, planes);
    }
    if (!is_in_place) gpu().copy(tensor + i * bytes, planes, bytes);
  }
  if (gpu_) gpu_->wait();
  return {rooms_[on_gpu ? 1 : 0].memory,
          {batch, 3, boxes[0].height, boxes[0].width},
          is_half,
          on_gpu ? std::optional(device_) : std::nullopt};
}

}  // namespace kcf::detect
