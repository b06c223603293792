// A whole branch of the head in one block, whose planes stay in shared memory. A lane has four
// cells of a column, so a depthwise layer's results are the next pointwise layer's operand.

#include "cuda/core/runtime.hpp"
#include "cuda/network/packs.cuh"

namespace kcf::gpu::network {
namespace {

constexpr int kGroups = kHeadChannels / kGroup;
constexpr int kCorrelationGroups = kTemplateCells / kGroup;

struct Shared {
  alignas(Pack) __half planes[kSearchCells * kHeadChannels];
  alignas(Pack) __half kernels[kTemplateCells * kHeadChannels];
  float warp_sums[kBlockWarps][kTemplateCells];
  Excitement<kTemplateCells> excitement;
};
static_assert(sizeof(Shared) <= 64 << 10, "Turing has no more");

template <int kInputGroups>
KCF_INLINE Sums<> pointwise_group(const Pointwise& layer, int group,
                                  const Cells<> (&in)[kInputGroups]) {
  Sums<> sums(layer, group);
  KCF_UNROLL
  for (int from = 0; from < kInputGroups; ++from) sums.add(in[from], layer, group, from);
  return sums;
}

/// What a branch compares.
struct Inputs {
  const float* of_template;
  const __half* of_search;
  int channels;
};

KCF_INLINE Pack pack_of(const float* values) {
  const float4 low = *reinterpret_cast<const float4*>(values);
  const float4 high = *reinterpret_cast<const float4*>(values + 4);
  const auto pair = [](float a, float b) { return as_bits(__floats2half2_rn(a, b)); };
  return {pair(low.x, low.y), pair(low.z, low.w), pair(high.x, high.y), pair(high.z, high.w)};
}

/// The steps of a branch, on search features of `kSide` cells each way.
template <int kSide>
struct Steps {
  static KCF_INLINE int own_x() { return (8 * own_warp() + own_row()) % kSide; }
  static KCF_INLINE int own_y(int i) { return (8 * own_warp() + own_row()) / kSide * 4 + i; }
  static KCF_INLINE int own_cell(int i) { return own_y(i) * kSide + own_x(); }

  /// Whether the warp has any cells.
  static KCF_INLINE bool has_cells() {
    return kSide == kSearchGrid || 8 * own_warp() < kSide * divide_up(kSide, 4);
  }

  /// The lane's cells of planes that have `channels`.
  static KCF_INLINE void load_cells(const __half* planes, int channels, Cells<> (&cells)[kGroups]) {
    KCF_UNROLL
    for (int group = 0; group < kGroups; ++group) {
      const int channel = own_channel(group);
      KCF_UNROLL
      for (int i = 0; i < 4; ++i) {
        cells[group].at[i] = channel < channels && own_y(i) < kSide
                                 ? load_pack(planes + own_cell(i) * channels + channel)
                                 : zero_pack();
      }
    }
  }

  static KCF_INLINE void store_cell(Pack pack, int group, int i, __half* planes) {
    if (own_y(i) < kSide)
      store_pack(pack, planes + own_cell(i) * kHeadChannels + own_channel(group));
  }

  /// Writes only the lane's own cells and channels, which it may read back without a barrier.
  template <int kInputGroups>
  static KCF_INLINE void pointwise(const Pointwise& layer, const Cells<> (&in)[kInputGroups],
                                   bool clamps, __half* planes) {
#pragma unroll 1
    for (int group = 0; group < kGroups; ++group) {
      const Sums<> sums = pointwise_group(layer, group, in);
      KCF_UNROLL
      for (int i = 0; i < 4; ++i) {
        store_cell(clamps ? relu6(sums.pack(i)) : sums.pack(i), group, i, planes);
      }
    }
  }

  /// Convolves the first `side` rows and columns of one group, with `weight(x, y)` as the kernel.
  template <int kKernel, typename Weight>
  static KCF_INLINE Cells<> convolve(const __half* planes, int side, int group, Pack bias,
                                     const Weight& weight) {
    constexpr int kPad = (kKernel - 1) / 2;
    Cells<> out{{bias, bias, bias, bias}};
    KCF_UNROLL
    for (int across = 0; across < kKernel; ++across) {
      Pack weights[kKernel];
      KCF_UNROLL
      for (int down = 0; down < kKernel; ++down) weights[down] = weight(across, down);
      const int x = own_x() + across - kPad;
      KCF_UNROLL
      for (int row = 0; row < 3 + kKernel; ++row) {
        const int y = own_y(row) - kPad;
        const bool exists = x >= 0 && x < side && y >= 0 && y < side;
        const int index = (y * kSide + x) * kHeadChannels + own_channel(group);
        const Pack value = exists ? load_pack(planes + index) : zero_pack();
        KCF_UNROLL
        for (int down = 0; down < kKernel; ++down) {
          const int i = row - down;
          if (i >= 0 && i < 4) out.at[i] = multiply_add(value, weights[down], out.at[i]);
        }
      }
    }
    return out;
  }

  template <int kKernel, int kCount>
  static KCF_INLINE void depthwise(const Depthwise& layer, const __half* planes, int side,
                                   bool clamps, Cells<> (&out)[kCount]) {
    KCF_UNROLL
    for (int group = 0; group < kCount; ++group) {
      const auto weight = [&](int x, int y) {
        return load_weights(layer.weights + (y * kKernel + x) * kHeadChannels + own_channel(group));
      };
      out[group] = convolve<kKernel>(planes, side, group, weight(0, kKernel), weight);
      if (clamps) {
        KCF_UNROLL
        for (Pack& pack : out[group].at) pack = relu6(pack);
      }
    }
  }

  /// Projects the template into `kernels` and the search features into `planes`, and waits.
  static KCF_INLINE void project(const ProjectionLayers& layers, const Inputs& inputs,
                                 Shared& shared) {
    if (own_warp() < kGroups * kTemplateCells / kWarp) {
      const int group = own_warp() % kGroups;
      const int cell = own_warp() / kGroups * kWarp + own_row();
      Sums<> sums(layers.of_template, group);
      KCF_UNROLL
      for (int from = 0; from < kGroups; ++from) {
        const int channel = own_channel(from);
        Cells<> cells;
        KCF_UNROLL
        for (int i = 0; i < 4; ++i) {
          cells.at[i] =
              channel < inputs.channels
                  ? pack_of(inputs.of_template + (cell + 8 * i) * inputs.channels + channel)
                  : zero_pack();
        }
        sums.add(cells, layers.of_template, group, from);
      }
      KCF_UNROLL
      for (int i = 0; i < 4; ++i) {
        store_pack(sums.pack(i),
                   shared.kernels + (cell + 8 * i) * kHeadChannels + own_channel(group));
      }
    }
    if (has_cells()) {
      Cells<> cells[kGroups];
      load_cells(inputs.of_search, inputs.channels, cells);
      pointwise(layers.of_search, cells, false, shared.planes);
    }
    __syncthreads();
  }

  /// Replaces `planes` by their pixel-wise correlation with `kernels`, after
  /// squeeze-and-excitation.
  static KCF_INLINE void correlate_cells(const Gate& gate, Shared& shared) {
    Cells<> in[kGroups];
    load_cells(shared.planes, kHeadChannels, in);
    Cells<> out[kCorrelationGroups];
    KCF_UNROLL
    for (int group = 0; group < kCorrelationGroups; ++group) {
      Sums<> sums;
      KCF_UNROLL
      for (int from = 0; from < kGroups; ++from) {
        sums.add(in[from], [&](int product) {
          const int cell = group * kGroup + channel_of_column(own_row(), product, 4);
          return load_pack(shared.kernels + cell * kHeadChannels + own_channel(from));
        });
      }
      KCF_UNROLL
      for (int c = 0; c < kPack; ++c) {
        float sum = 0;
        KCF_UNROLL
        for (int i = 0; i < 4; ++i) sum += own_y(i) < kSide ? sums.value(i, c) : 0;
        KCF_UNROLL
        for (int step = kPacksInGroup; step < kWarp; step *= 2) {
          sum += __shfl_xor_sync(kWholeWarp, sum, step);
        }
        if (own_row() == 0) shared.warp_sums[own_warp()][own_channel(group) + c] = sum;
      }
      KCF_UNROLL
      for (int i = 0; i < 4; ++i) out[group].at[i] = sums.pack(i);
    }
    __syncthreads();

    if (own_thread() < kTemplateCells) {
      float sum = 0;
      for (const auto& sums : shared.warp_sums) sum += sums[own_thread()];
      shared.excitement.means[own_thread()] = __float2half(sum / (kSide * kSide));
    }
    shared.excitement.run(gate, [](__half2 v) {
      const float2 logits = __half22float2(v);
      return __floats2half2_rn(1 / (1 + __expf(-logits.x)), 1 / (1 + __expf(-logits.y)));
    });
    // The last group keeps the projection. The layers that follow have no weights for it.
    KCF_UNROLL
    for (int group = 0; group < kCorrelationGroups; ++group) {
      const Pack factors = load_pack(shared.excitement.factors + own_channel(group));
      KCF_UNROLL
      for (int i = 0; i < 4; ++i) {
        store_cell(multiply(out[group].at[i], factors), group, i, shared.planes);
      }
    }
    __syncthreads();
  }

  /// v3's `ChannelCorrelation`, from `planes` to `planes`.
  static KCF_INLINE void add_channel_correlation(const BranchLayers& layers, const Inputs& inputs,
                                                 Shared& shared) {
    Cells<> smooth[kCorrelationGroups];
    depthwise<2>(layers.smooth, shared.planes, kSide, true, smooth);
    Cells<> both[kCorrelationGroups + kGroups];
    KCF_UNROLL
    for (int group = 0; group < kCorrelationGroups; ++group) {
      const Sums<> sums = pointwise_group(layers.mix, group, smooth);
      KCF_UNROLL
      for (int i = 0; i < 4; ++i) both[group].at[i] = sums.pack(i);
    }
    __syncthreads();

    project(layers.channel_projections, inputs, shared);
    KCF_UNROLL
    for (int group = 0; group < kGroups; ++group) {
      both[kCorrelationGroups + group] = convolve<ChannelCorrelation::kKernel>(
          shared.planes, kSide, group, zero_pack(), [&](int x, int y) {
            constexpr int kFirst = ChannelCorrelation::kFirstCell;
            const int cell = (kFirst + y) * kTemplateGrid + kFirst + x;
            return load_pack(shared.kernels + cell * kHeadChannels + own_channel(group));
          });
    }
    __syncthreads();
    if (has_cells()) pointwise(layers.merge, both, false, shared.planes);
    __syncthreads();
  }

  static KCF_INLINE void run(const Part& part, const HeadLayers& head_layers, Shared& shared,
                             Output* outputs) {
    const BranchLayers& layers = head_layers.branches[blockIdx.x];
    const Constants constants = constants_of(head_layers.version, kSide);
    const bool is_v3 = head_layers.version == Version::v3;
    const Inputs inputs{part.job().features,
                        part.narrow + blockIdx.z * kSearchCells * constants.channels,
                        constants.channels};

    project(layers.projections, inputs, shared);
    correlate_cells(layers.gate, shared);
    if (is_v3) add_channel_correlation(layers, inputs, shared);

    Cells<> cells[kGroups]{};
#pragma unroll 1
    for (int depth = 0; depth < Branch::kDepth; ++depth) {
      if (has_cells())
        depthwise<3>(layers.depthwise[depth], shared.planes, constants.grid, is_v3, cells);
      __syncthreads();
      if (has_cells()) pointwise(layers.pointwise[depth], cells, !is_v3, shared.planes);
      __syncthreads();
    }

    if (!has_cells()) return;
    load_cells(shared.planes, kHeadChannels, cells);
    const Sums<> sums = pointwise_group(layers.output, 0, cells);
    Output& output = outputs[part.index()];
    KCF_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (own_pack() != 0 || own_x() >= constants.grid || own_y(i) >= constants.grid) continue;
      const int cell = own_y(i) * constants.grid + own_x();
      if (blockIdx.x == HeadLayers::kClasses) {
        output.scores[cell] = 1 / (1 + expf(sums.value(i, 0) - sums.value(i, 1)));
      } else {
        output.boxes[cell] = {expf(sums.value(i, 0)), expf(sums.value(i, 1)),
                              expf(sums.value(i, 2)), expf(sums.value(i, 3))};
      }
    }
  }
};

// One block for each branch of each job.
__global__ void __launch_bounds__(kThreads, 2)
    head(const __grid_constant__ Part part, const __grid_constant__ HeadLayers head_layers,
         Output* outputs) {
  extern __shared__ Pack memory[];
  auto& shared = *reinterpret_cast<Shared*>(memory);
  if (part.is_idle()) return;
  if (part.job().search_grid == kNearGrid) {
    Steps<kNearGrid>::run(part, head_layers, shared, outputs);
  } else {
    Steps<kSearchGrid>::run(part, head_layers, shared, outputs);
  }
}

}  // namespace

void prepare_head() {
  check(cudaFuncSetAttribute(head, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared)),
        "reserving the network's shared memory");
}

void run_head(const Part& part, const HeadLayers& layers, Output* outputs, cudaStream_t stream) {
  head<<<dim3(2, 1, part.size), kThreads, sizeof(Shared), stream>>>(part, layers, outputs);
}

}  // namespace kcf::gpu::network
