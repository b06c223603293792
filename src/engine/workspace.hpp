#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/job.hpp"
#include "engine/model.hpp"
#include "network/job.hpp"

// The memory that the stages of kernels/pipeline-inl.hpp work on.

namespace kcf {

/// The parts of an operation, in their order. Each has one stage or a few.
enum class Phase { describe_search, correlate, locate, describe_box, measure, learn, train };

KCF_HOST_DEVICE constexpr Phase first_phase(Operation operation) {
  return searches(operation) ? Phase::describe_search : Phase::describe_box;
}

/// The Fourier transforms between the stages: of all feature channels, or of one plane.
enum class Transform { forward_features, inverse_features, forward_plane, inverse_plane };

/// Where the cells of the box that was given put the target. See kernels/anchor-inl.hpp.
struct Anchor {
  float likeness;  ///< The correlation of the two boxes' cells.
  float pull;      ///< Its share of the estimate; 0 if the target does not look as it did.
  Vec2 shift;      ///< From the peak, in cells.
  float growth;    ///< Against the window's box, as a share of its size.
  float turn;      ///< The same in radians.
};

/// What one stage leaves for the later ones, for a job.
struct Progress {
  Vec2 offset;             ///< From the patch's centre to the target's, in cells.
  float weight;            ///< Scales all learning rates; 0 learns nothing.
  bool confident;          ///< Whether the frame joins the long-term templates.
  bool still;              ///< Whether the box shows just what it showed when it settled.
  bool glance;             ///< Whether the update is only a glance.
  float target_share;      ///< One over the pixels counted in the box.
  float background_share;  ///< The same around it.
  Anchor anchor;
  float scale_shift[kMaxScaleAxes];
  float scale_sums[kMaxScaleAxes * kScaleSamples][3];
  float edges[kHogFeatures];
  const network::Output* proposals;  ///< What the network found; null if it was not asked.
};

/// The likelihood's integral image has margins at the sides, as far as any box reaches.
KCF_HOST_DEVICE constexpr int integral_margin(Grid grid) { return grid.width / 2 + 2; }
KCF_HOST_DEVICE constexpr int integral_pitch(Grid grid) {
  return grid.width + 1 + 2 * integral_margin(grid);
}

/// Working memory for one patch.
struct Scratch {
  Pixel* patch;
  std::int32_t* gradients;  ///< One per pixel, for FHOG with 9 axes.

  // What `reduce_patch` keeps of the patch. Loads of `grey` run a word into the arrays beside it.
  std::int32_t* colour_bins;  ///< Two planes, with two bins for each cell.
  std::int32_t* grey;         ///< A byte per pixel.
  float* cell_grey;
  std::int32_t* cell_chroma;

  float* cell_energy;           ///< With a border of one cell.
  float* likelihood;            ///< Per cell, that its colours are the target's.
  float* patch_energy;          ///< One value: the two patches' sums of squares, for the kernel.
  float* integral;              ///< Of the likelihood.
  float* score;                 ///< Per cell.
  std::int32_t* colour_counts;  ///< The target's histogram, then the background's.
  float* scale_samples;
};

KCF_HOST_DEVICE Scratch carve_scratch(const Recipe& recipe, Carver& block) {
  const Grid grid = recipe.grid;
  Scratch scratch{};
  scratch.patch = block.take<Pixel>(grid.pixels());
  scratch.gradients = block.take<std::int32_t>(recipe.features.axes == 9 ? grid.pixels() : 0);
  scratch.colour_bins = block.take<std::int32_t>(2 * grid.cells());
  scratch.grey = block.take<std::int32_t>(grid.pixels() / 4);
  scratch.cell_grey = block.take(grid.cells());
  scratch.cell_chroma = block.take<std::int32_t>(grid.cells());
  scratch.cell_energy = block.take((grid.width + 2) * (grid.height + 2));
  scratch.likelihood = block.take(grid.cells());
  scratch.patch_energy = block.take(1);
  scratch.integral = block.take(integral_pitch(grid) * (grid.height + 1));
  scratch.score = block.take(grid.cells());
  scratch.colour_counts = block.take<std::int32_t>(2 * kColourBins);
  scratch.scale_samples = block.take(recipe.scale_filter.axes * kScaleValues);
  return scratch;
}

/// Everything that a stage may touch, for one patch of one job.
struct Work {
  Operation operation;
  Phase phase;
  Job* job;
  Progress* progress;
  Model model;
  Scratch scratch;
  std::size_t scratch_stride;  ///< Floats to the next hypothesis's scratch.
  int hypothesis;
  float* features;
  int feature_stride;  ///< Floats from one channel of `features` to the next.
  float* spectra;
  float* plane;  ///< One real plane. The job's other hypotheses follow.
  float* plane_spectrum;
};

/// The memory of a batch of jobs that goes through `Fft`s.
struct Batch {
  Operation operation;
  Job* jobs;
  Progress* progress;
  float* scratch;
  std::size_t scratch_floats;
  float* features;
  float* spectra;
  float* planes;
  float* plane_spectra;
  int count;
  Phase phase{};
  int stride = 1;  ///< Patches from one job to the next.
  int teams = 1;   ///< The patches of each job that a stage works on separately.

  /// The work of a team, counted over all jobs.
  KCF_HOST_DEVICE Work work(const Recipe& recipe, int team) const {
    const int job = team / teams;
    const int hypothesis = team % teams;
    const std::size_t item = job * stride + hypothesis;
    const int cells = recipe.grid.cells();
    const int bins = recipe.grid.bins();
    Carver block(scratch + item * scratch_floats);
    return {operation,
            phase,
            jobs + job,
            progress + job,
            Model(recipe, Carver(jobs[job].model)),
            carve_scratch(recipe, block),
            scratch_floats,
            hypothesis,
            features + item * recipe.channels() * cells,
            cells,
            spectra + item * recipe.channels() * 2 * bins,
            planes + item * cells,
            plane_spectra + item * 2 * bins};
  }
};

}  // namespace kcf
