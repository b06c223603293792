#include <utility>

#include "cuda/vision/call.hpp"
#include "vision/engines.hpp"
#include "vision/flow/algorithm.hpp"

namespace kcf {
namespace gpu {
namespace {

using brox::Flow;
using brox::Motion;
using brox::PixelSystem;
using brox::System;

constexpr int kStepRows = 8;

template <typename Step>
__global__ void __launch_bounds__(kWarp* kStepRows) run_step(int width, int height, Step step) {
  const int x = blockIdx.x * kWarp + threadIdx.x;
  const int y = blockIdx.y * kStepRows + threadIdx.y;
  if (x < width && y < height) step(x, y);
}

// A block relaxes a tile of 64x64 pixels several times over without leaving the chip. A thread
// holds the equations of 2x2 pixels. What the tile lacks of its surroundings spoils one more ring
// of it in each half sweep, so only the middle is written: exactly what whole sweeps would give.
constexpr int kQuads = 32;
constexpr int kSweepsPerLaunch = 5;
constexpr int kHalo = 2 * kSweepsPerLaunch;
constexpr int kMiddle = 2 * kQuads - 2 * kHalo;

// The tile's motions, by the pixel's place in its quad, with a border of zeros.
struct Tile {
  float2 motions[2][2][kQuads + 2][kQuads + 2];

  // The pixel at (x, y) from the first of this thread's quad; each is in -1..2.
  __device__ float2& at(int x, int y) {
    return motions[y & 1][x & 1][threadIdx.y + 1 + (y >> 1)][threadIdx.x + 1 + (x >> 1)];
  }
};

__global__ void __launch_bounds__(kQuads* kQuads)
    relax_tile(System system, Flow from, Flow to, int sweeps) {
  __shared__ Tile tile;
  float2* all = &tile.motions[0][0][0][0];
  for (int i = threadIdx.y * kQuads + threadIdx.x; i < sizeof tile / sizeof *all;
       i += kQuads * kQuads) {
    all[i] = {0, 0};
  }
  __syncthreads();

  const int left = blockIdx.x * kMiddle - kHalo + 2 * threadIdx.x;
  const int top = blockIdx.y * kMiddle - kHalo + 2 * threadIdx.y;
  const auto is_inside = [&](int x, int y) {
    return left >= 0 && top >= 0 && left + x < from.u.width && top + y < from.u.height;
  };
  PixelSystem equations[2][2] = {};
  Motion own[2][2] = {};
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int x = i % 2, y = i / 2;
    if (!is_inside(x, y)) continue;
    equations[y][x] = system_at(system, left + x, top + y);
    own[y][x] = {from.u(left + x, top + y), from.v(left + x, top + y)};
    tile.at(x, y) = {own[y][x].u, own[y][x].v};
  }
  __syncthreads();

  const auto motion = [&](int x, int y) {
    if (x >= 0 && x < 2 && y >= 0 && y < 2) return own[y][x];
    const float2 other = tile.at(x, y);
    return Motion{other.x, other.y};
  };
  const auto relax = [&](int x, int y) {
    own[y][x] = equations[y][x].relax(own[y][x], motion(x - 1, y), motion(x + 1, y),
                                      motion(x, y - 1), motion(x, y + 1));
    tile.at(x, y) = {own[y][x].u, own[y][x].v};
  };
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    relax(0, 0);
    relax(1, 1);
    __syncthreads();
    relax(1, 0);
    relax(0, 1);
    __syncthreads();
  }

  const auto is_middle = [](int quad) { return quad >= kHalo / 2 && quad < kQuads - kHalo / 2; };
  if (!is_middle(threadIdx.x) || !is_middle(threadIdx.y)) return;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int x = i % 2, y = i / 2;
    if (!is_inside(x, y)) continue;
    to.u(left + x, top + y) = own[y][x].u;
    to.v(left + x, top + y) = own[y][x].v;
  }
}

struct CudaMachine {
  float* zeros(std::size_t count) {
    block.reserve(count);
    check(cudaMemsetAsync(block.data(), 0, count * sizeof(float), stream), "starting a flow");
    return block.data();
  }

  template <typename Step>
  void for_each(cv::Size size, const Step& step) const {
    const dim3 grid(groups_of(kWarp, size.width), groups_of(kStepRows, size.height));
    run_step<<<grid, dim3(kWarp, kStepRows), 0, stream>>>(size.width, size.height, step);
  }

  void solve(const System& system, Flow& flow, Flow& spare, int sweeps) const {
    const dim3 grid(groups_of(kMiddle, flow.u.width), groups_of(kMiddle, flow.u.height));
    for (; sweeps > 0; sweeps -= kSweepsPerLaunch) {
      relax_tile<<<grid, dim3(kQuads, kQuads), 0, stream>>>(system, flow, spare,
                                                            std::min(sweeps, kSweepsPerLaunch));
      std::swap(flow, spare);
    }
  }

  Buffer<float>& block;
  Stream stream;
};

class CudaFlow final : public FlowEngine {
 public:
  explicit CudaFlow(const BroxOptions& options) : options_(options) {}

  void compute(const View& first, const View& second, const View& flow, Stream stream) override {
    Call call(station_, stream);
    CudaMachine machine{block_, stream};
    brox::compute(machine, options_, call.input(first), call.input(second), call.output(flow));
    call.finish("computing a flow");
  }

 private:
  BroxOptions options_;
  Station station_;
  Buffer<float> block_;
};

}  // namespace
}  // namespace gpu

FlowEngine* kcf_cuda_make_flow(const BroxOptions& options) { return new gpu::CudaFlow(options); }

}  // namespace kcf
