#include "network/module/pointwise.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/module/pointwise.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.hpp"

KCF_LANES_BEGIN

using Tag = hn::CappedTag<float, 8>;
constexpr Tag kTag;
constexpr int kLanes = hn::MaxLanes(kTag);

// Four cells by three vectors fill AVX2's 16 registers.
constexpr int kCells = 4;

template <int kVectors>
KCF_INLINE void multiply_tile(const network::PointwiseCall& call, int cell, int output) {
  const float* in = call.in + cell * call.inputs;
  const float* weights = call.weights + output;
  hn::Vec<Tag> sums[kCells * kVectors];
  KCF_UNROLL
  for (int i = 0; i < kCells * kVectors; ++i) {
    sums[i] = LoadU(kTag, weights + call.inputs * call.outputs + i % kVectors * kLanes);
  }
  for (int c = 0; c < call.inputs; ++c, weights += call.outputs) {
    KCF_UNROLL
    for (int i = 0; i < kCells * kVectors; ++i) {
      sums[i] = MulAdd(Set(kTag, in[i / kVectors * call.inputs + c]),
                       LoadU(kTag, weights + i % kVectors * kLanes), sums[i]);
    }
  }
  float* out = call.out + cell * call.outputs + output;
  KCF_UNROLL
  for (int i = 0; i < kCells * kVectors; ++i) {
    StoreU(Min(Max(sums[i], Set(kTag, call.low)), Set(kTag, call.high)), kTag,
           out + i / kVectors * call.outputs + i % kVectors * kLanes);
  }
}

// The last tile each way overlaps the one before it.
void multiply(network::PointwiseCall call) {
  for (int next = 0; next < call.cells; next += kCells) {
    const int cell = std::min(next, call.cells - kCells);
    int output = 0;
    for (; output + 3 * kLanes <= call.outputs; output += 3 * kLanes) {
      multiply_tile<3>(call, cell, output);
    }
    for (; output < call.outputs; output += 2 * kLanes) {
      multiply_tile<2>(call, cell, std::min(output, call.outputs - 2 * kLanes));
    }
  }
}

bool suits(int cells, int outputs) {
  return HWY_TARGET == HWY_AVX2 && cells >= kCells && outputs >= 2 * kLanes;
}

KCF_LANES_END

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(multiply);
HWY_EXPORT(suits);

bool network::prefers_own_pointwise(const Convolution& layer, int cells) {
  return layer.kernel == 1 && HWY_DYNAMIC_DISPATCH(suits)(cells, layer.outputs);
}

void network::run_pointwise(const PointwiseCall& call) { HWY_DYNAMIC_DISPATCH(multiply)(call); }

}  // namespace kcf
#endif
