// From the image to the backbone's first depthwise layer, so that neither the crop nor the widest
// planes reach device memory.

#define KCF_TEAM_SIZE 288

#include "cuda/network/packs.cuh"
#include "cuda/sampling/pixels.cuh"
#include "network/crop.hpp"

namespace kcf::gpu::network {
namespace {

constexpr int kChannels = 16;

/// Sampling waits on memory, so it wants many warps. Turing holds only 1,024 threads.
#if __CUDA_ARCH__ >= 800
constexpr int kResidentBlocks = 5;
#else
constexpr int kResidentBlocks = 3;
#endif

// A block makes a tile of results from the first layer's cells, and those from the crop's pixels.
// Both layers are 3x3 with a stride of 2. The products read one column of pixels more.
constexpr int kTileWidth = 16;
constexpr int kTileHeight = 8;
static_assert(4 * kNearGrid % kTileHeight == 0);
constexpr int kCellColumns = 2 * kTileWidth + 1;
constexpr int kCellRows = 2 * kTileHeight + 1;
constexpr int kCellCount = kCellColumns * kCellRows;
constexpr int kPixelColumns = 2 * kCellColumns + 2;
constexpr int kPixelRows = 2 * kCellRows + 1;

/// What a row or a column of the crop shows. A pixel shows the lesser of its two.
enum Content : int { kPadding, kFill, kImage };

struct alignas(16) Line {
  Taps taps;
  int content;
};

KCF_INLINE int content_of(int at, int side, bool is_in_image) {
  return at < 0 || at >= side ? kPadding : is_in_image ? kImage : kFill;
}

/// Samples the crop from pixel (`left`, `top`) on. A thread keeps its column.
KCF_INLINE void sample_tile(const Job& job, int side, int fill_index, int left, int top,
                            Pixel* pixels) {
  __shared__ Line rows[kPixelRows];
  const Crop crop = crop_of(job, side);
  const PatchTaps taps(job.image, crop.placement(grid_for(side)), grid_for(side));
  if (own_thread() < kPixelRows) {
    const int y = top + own_thread();
    rows[own_thread()] = {taps.rows(0, y), content_of(y, side, crop.has_row(job.image, y))};
  }
  const int x = own_thread() % kPixelColumns;
  const Line column{taps.columns(left + x, 0),
                    content_of(left + x, side, crop.has_column(job.image, left + x))};
  const Pixel fill = fill_pixel(job.features + fill_index);
  __syncthreads();

  constexpr int kRowsAtOnce = kTeamSize / kPixelColumns;
  if (own_thread() >= kRowsAtOnce * kPixelColumns) return;
  with_format(job.image.format, [&](auto format) {
    constexpr PixelFormat kFormat = decltype(format)::value;
#pragma unroll 3
    for (int step = 0; step < divide_up(kPixelRows, kRowsAtOnce); ++step) {
      const int y = step * kRowsAtOnce + own_thread() / kPixelColumns;
      const Line row = rows[min(y, kPixelRows - 1)];
      const Pixel pixel = interpolated<kFormat>(job.image, column.taps, row.taps);
      const int content = min(row.content, column.content);
      if (y < kPixelRows) {
        pixels[y * kPixelColumns + x] = content == kImage ? pixel : content == kFill ? fill : 0;
      }
    }
  });
}

/// The four bytes of a pixel in half precision. 0x6400 is 1024, whose last place is 1.
KCF_INLINE uint2 halves_of(Pixel pixel) {
  const auto pair = [&](int selector) {
    return as_bits(__hsub2(as_pair(__byte_perm(pixel, 0x64, selector)), __float2half2_rn(1024)));
  };
  return {pair(0x4140), pair(0x4342)};
}

/// The first layer. One product covers a row of its kernel: four pixels of four bytes. The cells
/// left of `first_column` and above `first_row` are the next layer's padding.
KCF_INLINE void convolve_pixels(const Pointwise& layer, const Pixel* pixels, int first_column,
                                int first_row, __half* cells) {
  const float4 bias = __ldg(reinterpret_cast<const float4*>(layer.bias) + own_pack());
  Pack weights[3];
  KCF_UNROLL
  for (int row = 0; row < 3; ++row) weights[row] = __ldg(layer.weights + row * kWarp + own_lane());

  for (int first = own_warp() * 16; first < kCellCount; first += kWarps * 16) {
    const Pixel* corners[2];
    bool is_padding[2];
    KCF_UNROLL
    for (int i = 0; i < 2; ++i) {
      const unsigned cell = min(first + own_row() + 8 * i, kCellCount - 1);
      const int x = cell % kCellColumns;
      const int y = cell / kCellColumns;
      corners[i] = pixels + 2 * (y * kPixelColumns + x) + own_pack();
      is_padding[i] = x < first_column || y < first_row;
    }
    float low[4] = {bias.x, bias.y, bias.x, bias.y};
    float high[4] = {bias.z, bias.w, bias.z, bias.w};
    KCF_UNROLL
    for (int row = 0; row < 3; ++row) {
      const uint2 upper = halves_of(corners[0][row * kPixelColumns]);
      const uint2 lower = halves_of(corners[1][row * kPixelColumns]);
      add_product(low, upper, lower, {weights[row].x, weights[row].y});
      add_product(high, upper, lower, {weights[row].z, weights[row].w});
    }
    KCF_UNROLL
    for (int i = 0; i < 2; ++i) {
      const auto pair = [&](const float(&sums)[4]) {
        const __half2 value = hard_swish(__floats2half2_rn(sums[2 * i], sums[2 * i + 1]));
        return is_padding[i] ? 0 : as_bits(value);
      };
      const int cell = first + own_row() + 8 * i;
      if (cell < kCellCount) {
        reinterpret_cast<uint2*>(cells + cell * kChannels)[own_pack()] = {pair(low), pair(high)};
      }
    }
  }
}

// One block for each tile of each job. In the depthwise layer a warp has one row of the tile.
__global__ void __launch_bounds__(kTeamSize, kResidentBlocks)
    stem(const __grid_constant__ Part part, Pointwise expand, Depthwise depthwise, int most_side,
         int fill_index) {
  __shared__ Pixel pixels[kPixelRows * kPixelColumns];
  __shared__ alignas(Pack) __half cells[kCellCount * kChannels];
  __shared__ alignas(Pack) __half row_sums[kTileHeight][kChannels];
  if (part.is_idle()) return;
  const int left = static_cast<int>(blockIdx.x) * kTileWidth;
  const int top = static_cast<int>(blockIdx.y) * kTileHeight;
  const int side = part.own_side(most_side);
  if (left >= side || top >= side) return;

  sample_tile(Job(part.job()), 4 * side - 1, fill_index, 4 * left - 3, 4 * top - 3, pixels);
  __syncthreads();
  convolve_pixels(expand, pixels, left == 0 ? 1 : 0, top == 0 ? 1 : 0, cells);
  __syncthreads();

  if (const int y = own_warp(); y < kTileHeight) {
    const int x = own_lane() / 2;
    const int channel = own_lane() % 2 * kPack;
    const __half* weights = depthwise.weights + channel;
    Pack value = load_weights(weights + 9 * kGroup);
    KCF_UNROLL
    for (int tap = 0; tap < 9; ++tap) {
      const int cell = (2 * y + tap / 3) * kCellColumns + 2 * x + tap % 3;
      value = multiply_add(load_pack(cells + cell * kChannels + channel),
                           load_weights(weights + tap * kGroup), value);
    }
    value = left + x < side ? relu(value) : zero_pack();
    const unsigned cell = blockIdx.z * most_side * most_side + (top + y) * side + left + x;
    if (left + x < side) store_pack(value, part.narrow + cell * kChannels + channel);
    KCF_UNROLL
    for (int step = 2; step < kWarp; step *= 2) {
      value = each_pair([&](__half2 v) { return __hadd2(v, __shfl_xor_sync(kWholeWarp, v, step)); },
                        value);
    }
    if (x == 0) store_pack(value, &row_sums[y][channel]);
  }
  __syncthreads();
  if (own_thread() < kChannels) {
    float sum = 0;
    for (const auto& row : row_sums) sum += __half2float(row[own_thread()]);
    const unsigned tile = blockIdx.y * divide_up(side, kTileWidth) + blockIdx.x;
    part.sums[blockIdx.z * Part::kSumValues + tile * kChannels + own_thread()] = sum;
  }
}

// One block for each job.
__global__ void __launch_bounds__(kTeamSize)
    mean_colour(const __grid_constant__ Part part, int fill_index) {
  __shared__ Pixel thumbnail[kThumbnailPixels];
  if (part.is_idle()) return;
  const Job job = part.job();
  sample_patch(job.image, thumbnail_placement(job.image), {kThumbnailGrid, kThumbnailGrid},
               thumbnail);
  __syncthreads();
  if (own_thread() < 4)
    job.features[fill_index + own_thread()] = fill_value(thumbnail, own_thread());
}

}  // namespace

void measure_fill(const Part& part, int fill_index, cudaStream_t stream) {
  mean_colour<<<dim3(1, 1, part.size), kTeamSize, 0, stream>>>(part, fill_index);
}

WideShape run_stem(const Part& part, const BlockLayers& layers, int side, int fill_index,
                   cudaStream_t stream) {
  const int cells = divide_up(side, 4);
  const dim3 blocks(cells / kTileWidth, cells / kTileHeight, part.size);
  stem<<<blocks, kTeamSize, 0, stream>>>(part, layers.expand, layers.depthwise, cells, fill_index);
  return {cells, kTileWidth, kTileHeight};
}

}  // namespace kcf::gpu::network
