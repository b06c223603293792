// A frame as packed BGR, for other libraries.

#define KCF_TEAM_SIZE 256

#include "core/pixels.hpp"
#include "cuda/core/streams.hpp"
#include "cuda/sampling/pixels.cuh"

namespace kcf {
namespace gpu {
namespace {

// One thread for each pixel, and a row of blocks for each row.
__global__ void __launch_bounds__(kTeamSize) to_bgr(ImageView image, std::uint8_t* bgr) {
  const int x = static_cast<int>(blockIdx.x) * kTeamSize + thread_index();
  const int y = static_cast<int>(blockIdx.y);
  if (x > image.right) return;
  with_format(image.format, [&](auto format) {
    constexpr PixelFormat kFormat = decltype(format)::value;
    const Pixel pixel = to_pixel<kFormat>(fetch<kFormat>(image, x, y));
    for (int c = 0; c < 3; ++c) bgr[3 * (y * (image.right + 1) + x) + c] = pixel >> 8 * c;
  });
}

}  // namespace
}  // namespace gpu

void kcf_cuda_to_bgr(const Frame& frame, int device, std::shared_ptr<std::uint8_t>& image) {
  const gpu::DeviceScope scope(device);
  const auto [width, height] = frame.size();
  std::uint8_t* memory = nullptr;
  gpu::check(cudaMalloc(&memory, std::size_t{3} * width * height), "allocating an image");
  // Freeing waits for the work on every stream, which may still read it.
  image.reset(memory, cudaFree);
  ImageView view = layout_of(frame);
  view.levels = {0, 1.0F / 256};
  const dim3 blocks((width + gpu::kTeamSize - 1) / gpu::kTeamSize, height);
  gpu::to_bgr<<<blocks, gpu::kTeamSize, 0, frame.stream()>>>(view, memory);
  gpu::check(cudaGetLastError(), "converting a picture");
  gpu::check(cudaStreamSynchronize(frame.stream()), "converting a picture");
}

}  // namespace kcf
