#pragma once

// The fused kernel's two heaviest parts, shared among a cluster of blocks when targets are few.

#include <cooperative_groups.h>

#include "cuda/tracking/fused_memory.cuh"
#include "cuda/tracking/pixels.cuh"
#include "tracking/kernels/pipeline-inl.hpp"

#if __CUDA_ARCH__ >= 900

namespace kcf::gpu {

/// Leaves the search patch in every block of the cluster and its histograms in the first, and
/// returns whether this is that block.
KCF_INLINE bool share_pixels(Shared& shared, const Recipe& recipe) {
  const auto cluster = cooperative_groups::this_cluster();
  // Another block's shared memory exists only once that block has started.
  cluster.barrier_arrive();
  const auto rank = static_cast<int>(cluster.block_rank());
  const int own = rank * kBandRows;
  const int top = min(max(own - 1, 0), kSide - kBand.height);
  constexpr int kRowPixels = kSide * kCell * kCell;
  auto& band = shared.band;
  const Placement window =
      window_of(recipe, work_in(shared, recipe, Operation::track, Phase::describe_search));
  sample_rows(shared.job.image, window, recipe.grid, top * kCell, kBand.height * kCell, band.patch);
  team_sync();
  cluster.barrier_wait();
  for_each(kBandRows * kRowPixels / 4, [&](int i) {
    const int4 four = reinterpret_cast<const int4*>(band.patch + (own - top) * kRowPixels)[i];
    KCF_UNROLL
    for (int block = 0; block < kClusterBlocks; ++block) {
      Pixel* patch = cluster.map_shared_rank(&shared.patch[0], (rank + block) % kClusterBlocks);
      reinterpret_cast<int4*>(patch + own * kRowPixels)[i] = four;
    }
  });
  Shared& first = *cluster.map_shared_rank(&shared, 0);
  compute_gradients(band.patch, kBand, band.gradients);
  team_sync();
  for_each(kBandCells, [&](int cell) {
    bin_cell(band.gradients, kBand, cell % kSide, own - top + cell / kSide, &band.bins[0][cell],
             kBandCells);
  });
  team_sync();
  for_each(kOrientations * kBandCells / 4, [&](int i) {
    const int bin = 4 * i / kBandCells;
    const int cell = 4 * i % kBandCells;
    *reinterpret_cast<float4*>(first.band.histograms + bin * kPlaneFloats + own * kSide + cell) =
        *reinterpret_cast<const float4*>(&band.bins[bin][cell]);
  });
  cluster.sync();
  return rank == 0;
}

/// What the cluster's other blocks do next: they describe the box's scale samples, once the first
/// block has located it.
KCF_INLINE void help_measure(Shared& shared, const Recipe& recipe) {
  const auto cluster = cooperative_groups::this_cluster();
  Work helping = work_in(shared, recipe, Operation::track, Phase::measure);
  pack_grey_quads(shared.patch, recipe.grid, helping.scratch.grey_quads);
  Shared& first = *cluster.map_shared_rank(&shared, 0);
  helping.progress = &first.progress;
  helping.scratch.scale_samples = first.measuring.scale_samples;
  cluster.sync();
  describe_scale_samples(recipe, helping, static_cast<int>(cluster.block_rank()) - 1,
                         kClusterBlocks - 1);
  cluster.sync();
}

/// `measure_box` in the first block, in step with `help_measure` in the others.
KCF_INLINE void measure_with_help(const Recipe& recipe, const Work& work) {
  const auto cluster = cooperative_groups::this_cluster();
  cluster.sync();
  count_colours(recipe, work);
  cluster.sync();
  correlate_scale_samples(recipe, work);
}

}  // namespace kcf::gpu

#endif
