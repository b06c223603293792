#pragma once

// Arithmetic on packs of eight channels in half precision.
//
// A warp holds one group of channels of 16 or 32 cells: lane 4r + p has pack p of the cells r,
// r + 8, and so on. The weights are ordered so that this is the layout of both the tensor cores'
// operand and their result, so values go from memory or from one layer to the next unshuffled.

#include "core/lanes-inl.hpp"
#include "cuda/core/warp.hpp"
#include "cuda/network/kernels.hpp"

namespace kcf::gpu::network {

/// The shape of a block, except the stem's.
constexpr int kThreads = 256;
constexpr int kBlockWarps = kThreads / kWarp;

KCF_INLINE int own_thread() { return static_cast<int>(threadIdx.x); }
KCF_INLINE int own_warp() { return static_cast<int>(threadIdx.x / kWarp); }
KCF_INLINE int own_lane() { return static_cast<int>(threadIdx.x % kWarp); }
KCF_INLINE int own_row() { return own_lane() / kPacksInGroup; }
KCF_INLINE int own_pack() { return static_cast<int>(threadIdx.x % kPacksInGroup); }

/// The first of the lane's channels in `group`.
KCF_INLINE int own_channel(int group) { return group * kGroup + own_pack() * kPack; }

KCF_INLINE __half2 as_pair(unsigned bits) { return reinterpret_cast<const __half2&>(bits); }
KCF_INLINE unsigned as_bits(__half2 pair) { return reinterpret_cast<const unsigned&>(pair); }

using Pack = uint4;

KCF_INLINE Pack zero_pack() { return {0, 0, 0, 0}; }
KCF_INLINE Pack load_pack(const __half* from) { return *reinterpret_cast<const Pack*>(from); }
KCF_INLINE Pack load_weights(const __half* from) {
  return __ldg(reinterpret_cast<const Pack*>(from));
}
KCF_INLINE void store_pack(Pack pack, __half* to) { *reinterpret_cast<Pack*>(to) = pack; }

/// Applies a function of pairs to packs.
template <typename Function, typename... Packs>
KCF_INLINE Pack each_pair(const Function& function, Packs... packs) {
  return {as_bits(function(as_pair(packs.x)...)), as_bits(function(as_pair(packs.y)...)),
          as_bits(function(as_pair(packs.z)...)), as_bits(function(as_pair(packs.w)...))};
}

KCF_INLINE __half2 relu(__half2 v) { return __hmax2(v, __float2half2_rn(0)); }
KCF_INLINE __half2 hard_sigmoid(__half2 v) {
  return __hfma2_sat(v, __float2half2_rn(1.0F / 6), __float2half2_rn(0.5F));
}
KCF_INLINE __half2 hard_swish(__half2 v) { return __hmul2(v, hard_sigmoid(v)); }

KCF_INLINE Pack relu(Pack pack) {
  return each_pair([](__half2 v) { return relu(v); }, pack);
}
KCF_INLINE Pack relu6(Pack pack) {
  return each_pair([](__half2 v) { return __hmin2(relu(v), __float2half2_rn(6)); }, pack);
}
KCF_INLINE Pack hard_swish(Pack pack) {
  return each_pair([](__half2 v) { return hard_swish(v); }, pack);
}
KCF_INLINE Pack add(Pack a, Pack b) {
  return each_pair([](__half2 u, __half2 v) { return __hadd2(u, v); }, a, b);
}
KCF_INLINE Pack multiply(Pack a, Pack b) {
  return each_pair([](__half2 u, __half2 v) { return __hmul2(u, v); }, a, b);
}
KCF_INLINE Pack multiply_add(Pack a, Pack b, Pack c) {
  return each_pair([](__half2 u, __half2 v, __half2 w) { return __hfma2(u, v, w); }, a, b, c);
}

/// Adds the product of 16x16 and 16x8 values to `sums`. The lane gives four channels of its `upper`
/// and `lower` cell, and their `weights` for one column. It gets two columns for each cell.
KCF_INLINE void add_product(float (&sums)[4], uint2 upper, uint2 lower, uint2 weights) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(weights.x), "r"(weights.y));
#else
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(weights.x), "r"(weights.y));
#endif
}

/// A lane's share of one group of channels, for `kCells` cells.
template <int kCells = 4>
struct Cells {
  Pack at[kCells];
};

/// The same in single precision, while a pointwise layer adds them up.
template <int kCells = 4>
class Sums {
 public:
  Sums() = default;

  /// Starts at the bias of `group`.
  KCF_INLINE Sums(const Pointwise& layer, int group) {
    const auto* bias = reinterpret_cast<const float4*>(layer.bias + own_channel(group));
    const float4 low = __ldg(bias);
    const float4 high = __ldg(bias + 1);
    const float values[kPack] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    KCF_UNROLL
    for (int cell = 0; cell < kCells; ++cell) {
      KCF_UNROLL
      for (int c = 0; c < kPack; ++c) sums_[cell / 2][c / 2][cell % 2 * 2 + c % 2] = values[c];
    }
  }

  /// Adds one group of inputs. `weights(product)` gives the lane's pack of that product's column.
  template <typename Weights>
  KCF_INLINE void add(const Cells<kCells>& in, const Weights& weights) {
    KCF_UNROLL
    for (int product = 0; product < 4; ++product) {
      const Pack w = weights(product);
      KCF_UNROLL
      for (int i = 0; i < kCells / 2; ++i) {
        const Pack upper = in.at[2 * i];
        const Pack lower = in.at[2 * i + 1];
        add_product(sums_[i][product], {upper.x, upper.y}, {lower.x, lower.y}, {w.x, w.y});
        add_product(sums_[i][product], {upper.z, upper.w}, {lower.z, lower.w}, {w.z, w.w});
      }
    }
  }

  KCF_INLINE void add(const Cells<kCells>& in, const Pointwise& layer, int group, int input_group) {
    const Pack* weights =
        layer.weights + (group * layer.input_groups + input_group) * 4 * kWarp + own_lane();
    add(in, [&](int product) { return __ldg(weights + product * kWarp); });
  }

  KCF_INLINE float value(int cell, int channel) const {
    return sums_[cell / 2][channel / 2][cell % 2 * 2 + channel % 2];
  }

  KCF_INLINE Pack pack(int cell) const {
    const auto pair = [&](int c) {
      return as_bits(__floats2half2_rn(value(cell, c), value(cell, c + 1)));
    };
    return {pair(0), pair(2), pair(4), pair(6)};
  }

 private:
  float sums_[kCells / 2][4][4] = {};
};

/// A fully connected layer between two vectors in shared memory, with a warp for each group. It
/// first waits for the block to have written `in`.
template <typename Activation>
KCF_INLINE void connect(const Pointwise& layer, const __half* in, __half* out,
                        const Activation& activation) {
  __syncthreads();
  for (int group = own_warp(); group < layer.output_groups; group += kBlockWarps) {
    Sums<2> sums(layer, group);
#pragma unroll 3
    for (int from = 0; from < layer.input_groups; ++from) {
      const Pack pack = load_pack(in + own_channel(from));
      sums.add({pack, pack}, layer, group, from);
    }
    if (own_row() == 0) store_pack(each_pair(activation, sums.pack(0)), out + own_channel(group));
  }
}

/// Shared memory for squeeze-and-excitation.
template <int kChannels>
struct Excitement {
  alignas(Pack) __half means[kChannels];
  alignas(Pack) __half hidden[kChannels];
  alignas(Pack) __half factors[kChannels];

  /// From the `means` that the block has just written to `factors` that it may read.
  template <typename Sigmoid>
  KCF_INLINE void run(const Gate& gate, const Sigmoid& sigmoid) {
    connect(gate.reduce, means, hidden, [](__half2 v) { return relu(v); });
    connect(gate.restore, hidden, factors, sigmoid);
    __syncthreads();
  }
};

}  // namespace kcf::gpu::network
