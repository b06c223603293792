#include <algorithm>

#include "cuda/vision/kernels.hpp"
#include "vision/engines.hpp"

// Rows are summed into the output, and then its columns in place. The second pass finds the first's
// results in the L2 cache, and neither needs a workspace. The order of additions is fixed.

namespace kcf {
namespace gpu {
namespace {

constexpr int kRowWarps = 8;
constexpr int kRowSteps = 8;
constexpr int kBands = 32;
constexpr int kBandRows = 12;
constexpr int kMaxGridPlanes = 65535;

template <typename T>
__device__ T sum_up_to_lane(T value) {
#pragma unroll
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const T earlier = __shfl_up_sync(kWholeWarp, value, distance);
    if (threadIdx.x >= distance) value += earlier;
  }
  return value;
}

// One block for each row. A warp sums 256 neighbours, and then adds the totals of those before it.
template <typename In, typename Sum>
__global__ void __launch_bounds__(kWarp* kRowWarps)
    sum_rows(Plane<const In> images, Plane<Sum> all_sums) {
  __shared__ Sum totals[kRowWarps];
  const In* values = &images.plane(blockIdx.y)(0, blockIdx.x);
  Sum* sums = &all_sums.plane(blockIdx.y)(1, blockIdx.x + 1);
  Sum carried = 0;
  for (int start = 0; start < images.width; start += kWarp * kRowSteps * kRowWarps) {
    const int first = start + threadIdx.y * kWarp * kRowSteps + threadIdx.x;
    Sum own[kRowSteps];
#pragma unroll
    for (int i = 0; i < kRowSteps; ++i) {
      own[i] = first + i * kWarp < images.width ? values[first + i * kWarp] : 0;
    }
    Sum total = 0;
#pragma unroll
    for (int i = 0; i < kRowSteps; ++i) {
      own[i] = total + sum_up_to_lane(own[i]);
      total = __shfl_sync(kWholeWarp, own[i], kWarp - 1);
    }
    if (threadIdx.x == 0) totals[threadIdx.y] = total;
    __syncthreads();
    Sum before = 0;
    for (int warp = 0; warp < kRowWarps; ++warp) {
      if (warp == threadIdx.y) before = carried;
      carried += totals[warp];
    }
#pragma unroll
    for (int i = 0; i < kRowSteps; ++i) {
      if (first + i * kWarp < images.width) sums[first + i * kWarp] = before + own[i];
    }
    __syncthreads();
  }
}

// One block for 32 columns. A thread sums a band of rows, and then adds the totals of those above.
// The first row and column count as zero, and are written here.
template <typename Sum>
__global__ void __launch_bounds__(kWarp* kBands) sum_columns(Plane<Sum> all_sums) {
  __shared__ Sum totals[kBands][kWarp];
  const Plane<Sum> sums = all_sums.plane(blockIdx.y);
  const int x = blockIdx.x * kWarp + threadIdx.x;
  const int height = x < sums.width ? sums.height : 0;
  Sum carried = 0;
  for (int start = 0; start < sums.height; start += kBands * kBandRows) {
    const int first = start + threadIdx.y * kBandRows;
    Sum own[kBandRows];
#pragma unroll
    for (int i = 0; i < kBandRows; ++i) {
      own[i] = x > 0 && first + i > 0 && first + i < height ? sums(x, first + i) : 0;
    }
#pragma unroll
    for (int i = 1; i < kBandRows; ++i) own[i] += own[i - 1];
    totals[threadIdx.y][threadIdx.x] = own[kBandRows - 1];
    __syncthreads();
    Sum before = 0;
    for (int band = 0; band < kBands; ++band) {
      if (band == threadIdx.y) before = carried;
      carried += totals[band][threadIdx.x];
    }
#pragma unroll
    for (int i = 0; i < kBandRows; ++i) {
      if (first + i < height) sums(x, first + i) = before + own[i];
    }
    __syncthreads();
  }
}

template <typename In, typename Sum>
void sum_planes(const Plane<const In>& images, const Plane<Sum>& sums, int planes, Stream stream) {
  for (int first = 0; first < planes; first += kMaxGridPlanes) {
    const int count = std::min(planes - first, kMaxGridPlanes);
    if (images.width > 0 && images.height > 0) {
      sum_rows<<<dim3(images.height, count), dim3(kWarp, kRowWarps), 0, stream>>>(
          images.plane(first), sums.plane(first));
    }
    sum_columns<<<dim3(groups_of(kWarp, sums.width), count), dim3(kWarp, kBands), 0, stream>>>(
        sums.plane(first));
  }
  check(cudaGetLastError(), "summing an integral image");
}

}  // namespace

void integrate(const Plane<const int>& values, const Plane<int>& sums, int planes, Stream stream) {
  sum_planes(values, sums, planes, stream);
}

}  // namespace gpu

void kcf_cuda_integral(const View& image, const View& sums, Stream stream) {
  const auto bytes = plane_of<const std::uint8_t>(image);
  if (image.type() == CV_32FC1) {
    gpu::sum_planes(plane_of<const float>(image), plane_of<float>(sums), image.planes(), stream);
  } else if (sums.type() == CV_32FC1) {
    gpu::sum_planes(bytes, plane_of<float>(sums), image.planes(), stream);
  } else {
    gpu::sum_planes(bytes, plane_of<int>(sums), image.planes(), stream);
  }
}

}  // namespace kcf
