#pragma once

// How the fused kernel fits a job into one block's memory.

#include "cuda/engine/fused/block_fft.cuh"
#include "engine/workspace.hpp"

namespace kcf::gpu {

template <int kSide>
struct BlockMemory {
  using Fft = BlockFft<kSide>;
  static constexpr Grid kGrid{kSide, kSide};
  static constexpr int kCells = kGrid.cells();

  /// A recipe with more does not get this route.
  static constexpr int kChannels = std::min(FeatureSettings().channels(), Fft::kMostPlanes);
  static constexpr int kFeatureFloats = kChannels * Fft::kPlaneFloats;

  /// What the stages use one after another.
  union alignas(16) Planes {
    struct {
      union {
        Pixel patch[kGrid.pixels()];
        float features[kFeatureFloats];
      };
      std::int32_t cell_chroma[kCells];
      float cell_energy[(kSide + 2) * (kSide + 2)];
    } describing;
    float transforming[kChannels * Fft::kRoomFloats];
    struct {
      float spectra[kFeatureFloats];
      float plane[Fft::kRoomFloats];
    } filtering;
    // While the spectra are in registers. Locating still reads the plane, and so stops short of it.
    struct {
      float integral[integral_pitch(kGrid) * (kSide + 1)];
      float score[kCells];
    } locating;
    struct {
      std::int32_t colour_counts[2 * kColourBins];
      float scale_samples[kMaxScaleAxes * kScaleValues];
    } measuring;
  };
  static_assert(sizeof(Planes::locating) <= kFeatureFloats * sizeof(float));

  /// What is kept of the patch to the end.
  struct alignas(16) Pixels {
    std::int32_t colour_bins[2 * kCells];
    std::int32_t grey[kGrid.pixels() / 4];
    float cell_grey[kCells];
    float likelihood[kCells];
  };

  struct alignas(16) Rest {
    Job job;
    Progress progress;
    float patch_energy;
  };

  KCF_INLINE Work work(const Recipe& recipe, Operation operation, Phase phase) const {
    float* model = rest.job.model;
    __builtin_assume(model != nullptr);
    __builtin_assume(__isGlobal(model));
    return {.operation = operation,
            .phase = phase,
            .job = &rest.job,
            .progress = &rest.progress,
            .model = Model(recipe, Carver(model)),
            .scratch = {.patch = planes.describing.patch,
                        .gradients = nullptr,
                        .colour_bins = pixels.colour_bins,
                        .grey = pixels.grey,
                        .cell_grey = pixels.cell_grey,
                        .cell_chroma = planes.describing.cell_chroma,
                        .cell_energy = planes.describing.cell_energy,
                        .likelihood = pixels.likelihood,
                        .patch_energy = &rest.patch_energy,
                        .integral = planes.locating.integral,
                        .score = planes.locating.score,
                        .colour_counts = planes.measuring.colour_counts,
                        .scale_samples = planes.measuring.scale_samples},
            .scratch_stride = 0,
            .hypothesis = 0,
            .features = planes.describing.features,
            .feature_stride = Fft::kPlaneFloats,
            .spectra = planes.filtering.spectra,
            .plane = planes.filtering.plane,
            .plane_spectrum = planes.filtering.plane};
  }

  Planes& planes;
  Pixels& pixels;
  Rest& rest;
};

}  // namespace kcf::gpu
