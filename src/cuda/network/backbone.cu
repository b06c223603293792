// An inverted residual block as two kernels. Squeeze-and-excitation needs the means of whole
// planes, so that is where they part.

#include <algorithm>
#include <array>

#include "cuda/network/packs.cuh"

namespace kcf::gpu::network {
namespace {

/// A tile of a depthwise layer's results, and the cells that it reads for one group of channels.
template <int kKernel, int kStep>
struct Tile {
  static constexpr int kWidth = 16;
  static constexpr int kHeight = 16 / kStep;
  static constexpr int kColumns = (kWidth - 1) * kStep + kKernel;
  static constexpr int kRows = (kHeight - 1) * kStep + kKernel;
  static constexpr int kPitch = kColumns + kColumns % 2;
  static constexpr int kValues = kRows * kPitch * kGroup;

  /// A cell covers half of the banks, and a warp reads two that are `kStep` apart. At a stride of 2
  /// every other pair is swapped, so that those two lie in different halves.
  KCF_INLINE __half* cell(int x, int y) {
    return values + (y * kPitch + (kStep == 2 ? x ^ (x >> 1 & 1) : x)) * kGroup;
  }

  alignas(Pack) __half values[kValues];
};

/// Fills the part of `tile` that is within the `side` x `side` input with one group of the
/// expansion. The tile starts at cell (`left`, `top`).
template <int kKernel, int kStep, int kInputGroups>
KCF_INLINE void expand_tile(const Part& part, const BlockLayers& layers, int group,
                            const __half* in, int side, int left, int top,
                            Tile<kKernel, kStep>& tile) {
  const int first_x = max(left, 0);
  const int first_y = max(top, 0);
  const int columns = min(left + tile.kColumns, side) - first_x;
  const int count = columns * (min(top + tile.kRows, side) - first_y);
  const int reciprocal = 0x10000 / columns + 1;  // Exact for as few cells as these.

  for (int first = own_warp() * kWarp; first < count; first += kThreads) {
    Cells<> cells[kInputGroups];
    __half* places[4];
    KCF_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int index = min(first + own_row() + 8 * i, count - 1);
      const int row = index * reciprocal >> 16;
      const int x = first_x + index - row * columns;
      const int y = first_y + row;
      places[i] = tile.cell(x - left, y - top) + own_channel(0);
      KCF_UNROLL
      for (int from = 0; from < kInputGroups; ++from) {
        const int channel = own_channel(from);
        cells[from].at[i] = channel < layers.inputs
                                ? load_pack(in + (y * side + x) * layers.inputs + channel)
                                : zero_pack();
      }
    }
    if constexpr (kKernel == 3 && kStep == 2) {  // Only the block after the stem is of this kind.
      const Pack factors = load_pack(part.stem_factors() + own_channel(0));
      KCF_UNROLL
      for (Pack& pack : cells[0].at) pack = multiply(pack, factors);
    }
    Sums<> sums(layers.expand, group);
    KCF_UNROLL
    for (int from = 0; from < kInputGroups; ++from) {
      sums.add(cells[from], layers.expand, group, from);
    }
    KCF_UNROLL
    for (int i = 0; i < 4; ++i) {
      const Pack value = kKernel == 5 ? hard_swish(sums.pack(i)) : relu(sums.pack(i));
      if (first + own_row() + 8 * i < count) store_pack(value, places[i]);
    }
  }
}

/// The depthwise layer for column `x` of the tile and two channels. Each value is read once for all
/// the rows that it reaches.
template <int kKernel, int kStep, int kHeight>
KCF_INLINE void convolve_column(const Depthwise& layer, int channel, Tile<kKernel, kStep>& tile,
                                int x, __half2 (&column)[kHeight]) {
  const auto weight = [&](int tap) {
    return __ldg(reinterpret_cast<const __half2*>(layer.weights + tap * layer.channels + channel));
  };
  const __half2 bias = weight(kKernel * kKernel);
  KCF_UNROLL
  for (__half2& sum : column) sum = bias;
  KCF_UNROLL
  for (int across = 0; across < kKernel; ++across) {
    __half2 weights[kKernel];
    KCF_UNROLL
    for (int down = 0; down < kKernel; ++down) weights[down] = weight(down * kKernel + across);
    KCF_UNROLL
    for (int row = 0; row < tile.kRows; ++row) {
      const __half2 value =
          *reinterpret_cast<const __half2*>(tile.cell(x * kStep + across, row) + channel % kGroup);
      KCF_UNROLL
      for (int down = row % kStep; down < kKernel; down += kStep) {
        const int y = (row - down) / kStep;
        if (y >= 0 && y < kHeight) column[y] = __hfma2(value, weights[down], column[y]);
      }
    }
  }
}

// Blocks are by tile, share of the channel groups, and job. The expanded planes exist only in
// shared memory, one group at a time.
template <int kKernel, int kStep, int kInputGroups>
__global__ void __launch_bounds__(kThreads, 3)
    expand_and_convolve(const __grid_constant__ Part part,
                        const __grid_constant__ BlockLayers layers, int most_side) {
  using Shape = Tile<kKernel, kStep>;
  __shared__ Shape tile;
  __shared__ float2 warp_sums[kBlockWarps][kGroup / 2];
  if (part.is_idle()) return;

  const int side = part.own_side(most_side);
  const int out_side = side / kStep;
  const int tiles_across = divide_up(out_side, Shape::kWidth);
  const int left = static_cast<int>(blockIdx.x) % tiles_across * Shape::kWidth;
  const int top = static_cast<int>(blockIdx.x) / tiles_across * Shape::kHeight;
  if (top >= out_side) return;
  const int x = own_thread() / (kGroup / 2);
  const int pair = own_thread() % (kGroup / 2);
  const unsigned room = blockIdx.z * most_side * most_side;
  const __half* in = part.narrow + room * layers.inputs;
  __half* out = part.wide + (room / (kStep * kStep) + top * out_side + left + x) * layers.width;

  // What `expand_tile` leaves is the padding.
  for (int i = own_thread() * kPack; i < Shape::kValues; i += kThreads * kPack) {
    store_pack(zero_pack(), tile.values + i);
  }
  __syncthreads();

  for (int group = blockIdx.y; group < layers.expand.output_groups; group += gridDim.y) {
    expand_tile<kKernel, kStep, kInputGroups>(
        part, layers, group, in, side, left * kStep - kKernel / 2, top * kStep - kKernel / 2, tile);
    __syncthreads();

    const int channel = group * kGroup + 2 * pair;
    __half2 column[Shape::kHeight]{};
    const int rows = channel < layers.width && left + x < out_side ? out_side - top : 0;
    if (rows > 0) convolve_column(layers.depthwise, channel, tile, x, column);
    __half2 sum = __float2half2_rn(0);
    KCF_UNROLL
    for (int y = 0; y < Shape::kHeight; ++y) {
      if (y >= rows) continue;
      *reinterpret_cast<__half2*>(out + y * out_side * layers.width + channel) =
          kKernel == 5 ? column[y] : relu(column[y]);
      sum = __hadd2(sum, column[y]);
    }
    if constexpr (kKernel == 5) {
      sum = __hadd2(sum, __shfl_xor_sync(kWholeWarp, sum, kGroup / 2));
      if (own_lane() == pair) warp_sums[own_warp()][pair] = __half22float2(sum);
    }
    __syncthreads();

    if (kKernel == 5 && x == 0 && channel < layers.width) {
      float2 total{0, 0};
      for (const auto& sums : warp_sums) total = {total.x + sums[pair].x, total.y + sums[pair].y};
      const unsigned index = (blockIdx.z * gridDim.x + blockIdx.x) * layers.width + channel;
      *reinterpret_cast<float2*>(part.sums + index) = total;
    }
  }
}

template <int kKernel, int kStep, int kInputGroups>
WideShape launch_expansion(const Part& part, const BlockLayers& layers, int side, int wanted_blocks,
                           cudaStream_t stream) {
  using Shape = Tile<kKernel, kStep>;
  const WideShape shape{side / kStep, Shape::kWidth, Shape::kHeight};
  const int tiles = shape.tiles(shape.side);
  const int shares =
      std::min(divide_up(wanted_blocks, tiles * part.size), layers.expand.output_groups);
  expand_and_convolve<kKernel, kStep, kInputGroups>
      <<<dim3(tiles, shares, part.size), kThreads, 0, stream>>>(part, layers, side);
  return shape;
}

/// A block's squeeze-and-excitation, from the `sums` of a job whose planes have that `side`.
KCF_INLINE void excite(const BlockLayers& layers, WideShape shape, int side, const float* sums,
                       Excitement<kMostChannels>& excitement) {
  for (int c = own_thread(); c < layers.project.input_groups * kGroup; c += kThreads) {
    float sum = 0;
    const int tiles = c < layers.width ? shape.tiles(side) : 0;
#pragma unroll 16
    for (int tile = 0; tile < tiles; ++tile) sum += sums[tile * layers.width + c];
    excitement.means[c] = __float2half(sum / (side * side));
  }
  excitement.run(layers.gate, [](__half2 v) { return hard_sigmoid(v); });
}

// One block for each job.
__global__ void __launch_bounds__(kThreads)
    find_stem_factors(const __grid_constant__ Part part, const __grid_constant__ BlockLayers layers,
                      WideShape shape) {
  __shared__ Excitement<kMostChannels> excitement;
  if (part.is_idle()) return;
  excite(layers, shape, part.own_side(shape.side), part.sums + blockIdx.z * Part::kSumValues,
         excitement);
  if (own_thread() < kGroup) part.stem_factors()[own_thread()] = excitement.factors[own_thread()];
}

// One block for each 256 cells of each job. Every block works the job's factors out for itself.
template <int kOutputGroups>
__global__ void __launch_bounds__(kThreads, kOutputGroups < 3 ? 2 : 1)
    excite_and_project(const __grid_constant__ Part part,
                       const __grid_constant__ BlockLayers layers, WideShape shape) {
  __shared__ Excitement<kMostChannels> excitement;
  if (part.is_idle()) return;

  const int side = part.own_side(shape.side);
  const int count = side * side;
  if (static_cast<int>(blockIdx.x) * kThreads >= count) return;
  const int first = static_cast<int>(blockIdx.x) * kThreads + own_warp() * kWarp;
  const unsigned cell = blockIdx.z * shape.side * shape.side + first + own_row();
  const auto has_cell = [&](int i) { return first + own_row() + 8 * i < count; };
  const auto load = [&](int group) {
    const int channel = own_channel(group);
    Cells<> cells;
    KCF_UNROLL
    for (int i = 0; i < 4; ++i) {
      const bool exists = has_cell(i) && channel < layers.width;
      cells.at[i] =
          exists ? load_pack(part.wide + (cell + 8 * i) * layers.width + channel) : zero_pack();
    }
    return cells;
  };
  Cells<> next = load(0);

  if (layers.has_gate) {
    excite(layers, shape, side, part.sums + blockIdx.z * shape.tiles(shape.side) * layers.width,
           excitement);
  }
  if (first >= count) return;

  Sums<> sums[kOutputGroups];
  KCF_UNROLL
  for (int group = 0; group < kOutputGroups; ++group) sums[group] = Sums<>(layers.project, group);
  for (int from = 0; from < layers.project.input_groups; ++from) {
    Cells<> cells = next;
    next = load(from + 1);
    if (layers.has_gate) {
      const Pack factors = load_pack(excitement.factors + own_channel(from));
      KCF_UNROLL
      for (Pack& pack : cells.at) pack = multiply(pack, factors);
    }
    if (layers.kernel == 5) {
      KCF_UNROLL
      for (Pack& pack : cells.at) pack = hard_swish(pack);
    }
    KCF_UNROLL
    for (int group = 0; group < kOutputGroups; ++group) {
      sums[group].add(cells, layers.project, group, from);
    }
  }

  KCF_UNROLL
  for (int group = 0; group < kOutputGroups; ++group) {
    if (own_channel(group) >= layers.outputs) continue;
    __half* out = part.narrow + cell * layers.outputs + own_channel(group);
    Cells<> input{};
    if (layers.adds_its_input) {
      KCF_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (has_cell(i)) input.at[i] = load_pack(out + 8 * i * layers.outputs);
      }
    }
    KCF_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (has_cell(i))
        store_pack(add(sums[group].pack(i), input.at[i]), out + 8 * i * layers.outputs);
    }
  }
}

// One block for each job.
__global__ void __launch_bounds__(kThreads) widen(const __grid_constant__ Part part, int count) {
  if (part.is_idle()) return;
  float* features = part.job().features;
  for (int i = own_thread(); i < count; i += kThreads) {
    features[i] = __half2float(part.narrow[blockIdx.z * count + i]);
  }
}

}  // namespace

void excite_stem(const Part& part, const BlockLayers& layers, WideShape shape,
                 cudaStream_t stream) {
  find_stem_factors<<<dim3(1, 1, part.size), kThreads, 0, stream>>>(part, layers, shape);
}

WideShape run_expansion(const Part& part, const BlockLayers& layers, int side, int wanted_blocks,
                        cudaStream_t stream) {
  // NanoTrack has these four kinds of block.
  const bool halves = layers.stride == 2;
  const auto launch = layers.kernel == 3
                          ? (halves ? launch_expansion<3, 2, 1> : launch_expansion<3, 1, 1>)
                          : (halves ? launch_expansion<5, 2, 1> : launch_expansion<5, 1, 2>);
  return launch(part, layers, side, wanted_blocks, stream);
}

void run_projection(const Part& part, const BlockLayers& layers, WideShape shape,
                    cudaStream_t stream) {
  const std::array kernels{excite_and_project<1>, excite_and_project<2>, excite_and_project<3>};
  const dim3 blocks(divide_up(shape.side * shape.side, kThreads), 1, part.size);
  kernels.at(layers.project.output_groups - 1)<<<blocks, kThreads, 0, stream>>>(part, layers,
                                                                                shape);
}

void store_templates(const Part& part, int count, cudaStream_t stream) {
  widen<<<dim3(1, 1, part.size), kThreads, 0, stream>>>(part, count);
}

}  // namespace kcf::gpu::network
