#pragma once

// How the fused kernel fits a target into one block's shared memory.

#include "cuda/tracking/block_fft.cuh"
#include "tracking/kernels/features/fhog-inl.hpp"
#include "tracking/workspace.hpp"

namespace kcf::gpu {

constexpr Recipe kStandard = preset_recipe(Preset::standard);

/// A block transforms one channel with each warp. A recipe with more does not get this route.
constexpr int kChannels = std::min(kStandard.channels(), kWarps);
constexpr int kCells = kSide * kSide;
constexpr int kPixels = kCells * kCell * kCell;
static_assert(kStandard.grid.width == kSide && kStandard.grid.height == kSide);

/// Up to this many targets each get a cluster of blocks, which share the work on pixels: one
/// multiprocessor alone cannot keep enough reads in flight, least of all across the bus.
constexpr int kFewTargets = 8;
constexpr int kClusterBlocks = 8;

/// A block of a cluster makes the histograms of a few rows of cells, and samples one more row of
/// cells on either side for them.
constexpr int kBandRows = kSide / kClusterBlocks;
constexpr int kBandCells = kBandRows * kSide;
constexpr Grid kBand{kSide, kBandRows + 2};

struct Shared {
  Pixel patch[kPixels];
  union {
    struct {
      float histograms[kOrientations * kPlaneFloats];
      std::int32_t gradients[kPixels];
    } describing;
    // In a cluster, each block's own part of the patch.
    struct {
      float histograms[kOrientations * kPlaneFloats];
      Pixel patch[kBand.pixels()];
      std::int32_t gradients[kBand.pixels()];
      float bins[kOrientations][kBandCells];
    } band;
    struct {
      float spectra[(kChannels + kChannels % 2) * kPlaneFloats];
      float plane[2 * kPlaneFloats];
    } filtering;
    // While the spectra are in registers. Locating ends before measuring starts.
    struct {
      float integral[integral_pitch(kStandard.grid) * (kSide + 1)];
      float score[kCells];
    } locating;
    struct {
      std::int32_t grey_quads[kPixels];
      std::int32_t colour_counts[2 * kColourBins];
      float scale_samples[kMaxScaleAxes * kScaleValues];
    } measuring;
  };
  float cell_energy[(kSide + 2) * (kSide + 2)];
  float cell_grey[kCells];
  float likelihood[kCells];
  float patch_energy;
  Progress progress;
  Job job;
};

KCF_INLINE Work work_in(Shared& shared, const Recipe& recipe, Operation operation, Phase phase) {
  float* model = shared.job.model;
  __builtin_assume(model != nullptr);
  __builtin_assume(__isGlobal(model));
  return {.operation = operation,
          .phase = phase,
          .job = &shared.job,
          .progress = &shared.progress,
          .model = Model(recipe, Carver(model)),
          .scratch = {.patch = shared.patch,
                      .gradients = shared.describing.gradients,
                      .cell_energy = shared.cell_energy,
                      .cell_grey = shared.cell_grey,
                      .likelihood = shared.likelihood,
                      .patch_energy = &shared.patch_energy,
                      .integral = shared.locating.integral,
                      .score = shared.locating.score,
                      .colour_counts = shared.measuring.colour_counts,
                      .grey_quads = shared.measuring.grey_quads,
                      .scale_samples = shared.measuring.scale_samples},
          .scratch_stride = 0,
          .hypothesis = 0,
          .features = shared.filtering.spectra,
          .feature_stride = kPlaneFloats,
          .spectra = shared.filtering.spectra,
          .plane = shared.filtering.plane,
          .plane_spectrum = shared.filtering.plane};
}

}  // namespace kcf::gpu
