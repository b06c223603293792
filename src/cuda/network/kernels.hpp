#pragma once

#include "cuda/network/layers.hpp"
#include "network/network.hpp"

// Each function queues one kernel. Features are stored by job, row, column and channel.

namespace kcf::gpu::network {

/// The jobs that go through together, and their memory. Blocks find their job by `blockIdx.z`.
struct Part {
  /// The most that a job needs of each array.
  static constexpr int kNarrowValues = 64 * 64 * 16;
  static constexpr int kWideValues = 32 * 32 * 88;
  static constexpr int kSumValues = 32 * 16;

  Jobs jobs;
  int first;
  int size;
  bool searches;  ///< Whether the crops are search crops, each of its job's size.

  __half* narrow;  ///< The features between blocks.
  __half* wide;    ///< The features within a block.
  float* sums;     ///< Of `wide`, by job, tile and channel.

#ifdef __CUDACC__
  __device__ int index() const { return first + static_cast<int>(blockIdx.z); }
  __device__ bool is_idle() const { return jobs.count != nullptr && index() >= *jobs.count; }
  __device__ __half* stem_factors() const {
    return reinterpret_cast<__half*>(sums + blockIdx.z * kSumValues);
  }

  /// The side of the job's own planes, where the largest have `side`. Its memory is for those.
  __device__ int own_side(int side) const {
    return searches ? side * job().search_grid / kSearchGrid : side;
  }
  __device__ const Job& job() const { return jobs.list[index()]; }
#endif
};

/// What a kernel has left in `wide` and `sums`.
struct WideShape {
  KCF_HOST_DEVICE int tiles(int own_side) const {
    return divide_up(own_side, tile_width) * divide_up(own_side, tile_height);
  }

  int side;
  int tile_width;
  int tile_height;
};

/// Writes the colour at the end of each template.
void measure_fill(const Part& part, int fill_index, cudaStream_t stream);

/// From crops of `side` pixels to `narrow` and `sums`. The stem's projection is left to the next
/// block.
WideShape run_stem(const Part& part, const BlockLayers& layers, int side, int fill_index,
                   cudaStream_t stream);

/// Replaces the stem's `sums` by its factors, which the next block applies.
void excite_stem(const Part& part, const BlockLayers& layers, WideShape shape, cudaStream_t stream);

/// From `narrow`, with `side` cells, to `wide`. The channels are shared among more blocks while
/// there are fewer than `wanted_blocks`.
WideShape run_expansion(const Part& part, const BlockLayers& layers, int side, int wanted_blocks,
                        cudaStream_t stream);

/// From `wide` to `narrow`.
void run_projection(const Part& part, const BlockLayers& layers, WideShape shape,
                    cudaStream_t stream);

/// From `narrow` to the first `count` floats of each template.
void store_templates(const Part& part, int count, cudaStream_t stream);

/// Must be called on a GPU before `run_head`. It queues nothing.
void prepare_head();

/// From `narrow` and the templates to `outputs`, which belong to the whole list.
void run_head(const Part& part, const HeadLayers& layers, Output* outputs, cudaStream_t stream);

}  // namespace kcf::gpu::network
