#include "cuda/fft/elementwise.hpp"

#include "cuda/core/runtime.hpp"

namespace kcf::gpu {
namespace {

// Each thread takes four values, a block's width apart, so that enough loads are in flight to
// approach the memory's bandwidth.
constexpr int kThreads = 256;
constexpr int kValuesPerThread = 4;
constexpr int kValuesPerBlock = kThreads * kValuesPerThread;

template <typename Read, typename Value>
__global__ void fill(Read read, Value* out, unsigned count) {
  const unsigned first = blockIdx.x * kValuesPerBlock + threadIdx.x;
  Value values[kValuesPerThread] = {};
#pragma unroll
  for (int k = 0; k < kValuesPerThread; ++k) {
    if (first + k * kThreads < count) values[k] = read(first + k * kThreads);
  }
#pragma unroll
  for (int k = 0; k < kValuesPerThread; ++k) {
    if (first + k * kThreads < count) out[first + k * kThreads] = values[k];
  }
}

/// Sets `out[i]` to `read(i)`.
template <typename Read, typename Value>
void launch_fill(Read read, Value* out, int count, Stream stream) {
  const int blocks = (count + kValuesPerBlock - 1) / kValuesPerBlock;
  fill<<<blocks, kThreads, 0, stream>>>(read, out, count);
  check(cudaGetLastError(), "starting a transform");
}

struct Windowed {
  const float* real;
  const float* window;
  unsigned area;
  __device__ float operator()(unsigned i) const { return real[i] * window[i % area]; }
};

struct AsComplex {
  const float* real;
  __device__ float2 operator()(unsigned i) const { return make_float2(real[i], 0); }
};

struct RealPart {
  const float2* values;
  __device__ float operator()(unsigned i) const { return values[i].x; }
};

}  // namespace

void multiply_by_window(const float* real, const float* window, int area, float* product, int count,
                        Stream stream) {
  launch_fill(Windowed{real, window, static_cast<unsigned>(area)}, product, count, stream);
}

void to_complex(const float* real, float* pairs, int count, Stream stream) {
  launch_fill(AsComplex{real}, reinterpret_cast<float2*>(pairs), count, stream);
}

void to_real(const float* pairs, float* real, int count, Stream stream) {
  launch_fill(RealPart{reinterpret_cast<const float2*>(pairs)}, real, count, stream);
}

}  // namespace kcf::gpu
