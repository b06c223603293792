#include "cuda/vision/kernels.hpp"
#include "vision/cascade/channels.hpp"
#include "vision/engines.hpp"

namespace kcf {
namespace gpu {
namespace {

// A thread for each pixel. A warp has two cells side by side, and a block four by four.
constexpr int kCellPixels = kCellSide * kCellSide;
constexpr int kBlockCells = 4;
constexpr int kThreads = kCellPixels * kBlockCells * kBlockCells;
static_assert(kThreads == sizeof(LinearLight) / sizeof(float));

__global__ void __launch_bounds__(kThreads)
    average_cells(ByteImage image, const __grid_constant__ LinearLight table, Plane<int> cells) {
  __shared__ float light[kThreads];
  const int thread = threadIdx.x + kCellPixels * (threadIdx.y + kBlockCells * threadIdx.z);
  light[thread] = table.of[thread];
  __syncthreads();

  // Threads past the edge repeat the last cell, so that whole warps reach the shuffles.
  const int wanted_x = blockIdx.x * kBlockCells + threadIdx.y;
  const int wanted_y = blockIdx.y * kBlockCells + threadIdx.z;
  const int cell_x = min(wanted_x, cells.width - 1);
  const int cell_y = min(wanted_y, cells.height - 1);
  const bool writes = threadIdx.x == 0 && cell_x == wanted_x && cell_y == wanted_y;
  const int x = cell_x * kCellSide + threadIdx.x % kCellSide;
  const int y = cell_y * kCellSide + threadIdx.x / kCellSide;

  int values[kChannels];
  const auto add = [&](int channel, int value) { values[channel] = value; };
  const auto grey = [&](int dx, int dy) {
    return image.grey(reflect(x + dx, image.bytes.width), reflect(y + dy, image.bytes.height));
  };
  gradient_channels(grey, add);
  colour_channels(light[image.colour(x, y, 0)], light[image.colour(x, y, 1)],
                  light[image.colour(x, y, 2)], add);
#pragma unroll
  for (int channel = 0; channel < kChannels; ++channel) {
    int sum = values[channel];
    for (int distance = 1; distance < kCellPixels; distance *= 2) {
      sum += __shfl_xor_sync(kWholeWarp, sum, distance);
    }
    if (writes) cells.plane(channel)(cell_x, cell_y) = cell_mean(sum);
  }
}

}  // namespace

void make_channels(const View& image, const View& channels, Stream stream) {
  const Plane<int> sums = plane_of<int>(channels);
  const Plane<int> cells{&sums(1, 1), sums.width - 1, sums.height - 1, sums.stride,
                         sums.plane_stride};
  if (cells.width > 0 && cells.height > 0) {
    const dim3 grid(groups_of(kBlockCells, cells.width), groups_of(kBlockCells, cells.height));
    average_cells<<<grid, dim3(kCellPixels, kBlockCells, kBlockCells), 0, stream>>>(
        ByteImage(image), LinearLight::table(), cells);
  }
  integrate({cells.data, cells.width, cells.height, cells.stride, cells.plane_stride}, sums,
            kChannels, stream);
}

}  // namespace gpu

void kcf_cuda_integral_channels(const View& image, const View& channels, Stream stream) {
  gpu::make_channels(image, channels, stream);
}

}  // namespace kcf
