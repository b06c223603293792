// The box's size, aspect and angle. Each has a one-dimensional correlation filter over variations
// of the box (Danelljan et al. 2014), which are cut from the patch and not from the frame.
#if defined(KCF_TRACKING_SHAPE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_TRACKING_SHAPE_INL
#undef KCF_TRACKING_SHAPE_INL
#else
#define KCF_TRACKING_SHAPE_INL
#endif

#include "fft/butterflies-inl.hpp"
#include "tracking/kernels/arithmetic-inl.hpp"
#include "tracking/kernels/sampling-inl.hpp"

KCF_LANES_BEGIN

enum ShapeAxis { kSizeAxis, kAspectAxis, kTurnAxis };

/// Two features go through each transform, as its real and imaginary parts.
constexpr int kShapePairs = kShapeFeatures / 2;

/// A variation covers the box and a margin with 6 x 6 cells, less the corners.
constexpr int kShapeSide = 6;
constexpr int kShapeCellPoints = 4;
constexpr float kShapeContext = 1.2F;

constexpr float kShapeNoiseFloor = 1600;
constexpr float kShapeLabelSigma = 1.5F;  // In steps.
constexpr float kShapeRegularisation = 2;

/// The window over the samples makes the filters underestimate a change, but aspect is too noisy to
/// be taken at its word.
constexpr float kSizeGain = 1.2F;
constexpr float kTurnGain = 1.3F;
constexpr float kAspectGain = 0.6F;

/// The share of the way back to the given box that size and aspect go in each frame.
constexpr float kSizePull = 0.003F;
constexpr float kAspectPull = 0.02F;

/// Samples are in the order of a transform: 0 to 7 steps, then -8 to -1.
KCF_HOST_DEVICE constexpr int signed_steps(int sample) {
  return sample < kShapeSamples / 2 ? sample : sample - kShapeSamples;
}

/// Packs the grey of each pixel and its neighbours to the right and below, so that one gather
/// serves a bilinear sample. There is no last row, which leaves room for a pitch of one more than
/// the width: on a GPU that spreads a column over all banks. A patch taller than wide keeps its
/// width.
KCF_HOST_DEVICE constexpr int quad_pitch(Grid grid) {
  return grid.width * kCell + (grid.height <= grid.width ? 1 : 0);
}

KCF_INLINE void pack_grey_quads(const Pixel* patch, Grid grid, std::int32_t* quads) {
  const int width = grid.width * kCell;
  const int last_row = grid.height * kCell - 2;
  for_lanes(width, last_row + 1, [&](int x, int y, int count) KCF_LAMBDA {
    // The very last pixel has no neighbour to its right, and no sample needs it.
    if (y == last_row && x + count == width && --count == 0) return;
    const Pixel* at = patch + y * width + x;
    const auto grey = [&](int step) KCF_LAMBDA { return grey_of(load(at + step, count)); };
    store(grey(0) | ShiftLeft<8>(grey(1)) | ShiftLeft<16>(grey(width)) |
              ShiftLeft<24>(grey(width + 1)),
          quads + y * quad_pitch(grid) + x, count);
  });
}

/// The grey at a point, where pixel (0, 0) is centred on the origin.
KCF_INLINE Floats grey_at(const std::int32_t* quads, Grid grid, Floats x, Floats y) {
  x = clamp_lanes(x, 0, grid.width * kCell - 1.01F);
  y = clamp_lanes(y, 0, grid.height * kCell - 1.01F);
  const Floats column = whole_part(x);
  const Floats row = whole_part(y);
  const Ints quad = gather(quads, truncated(MulAdd(row, all(1.0F * quad_pitch(grid)), column)));
  return mix(mix(byte_value<0>(quad), byte_value<1>(quad), x - column),
             mix(byte_value<2>(quad), byte_value<3>(quad), x - column), y - row);
}

/// Where in the patch a variation's points lie.
KCF_INLINE Placement place_variation(const Recipe& recipe, const Work& work, int axis, int sample) {
  const TargetState& state = work.job->state;
  const auto steps = static_cast<float>(signed_steps(sample));
  const Vec2 centre =
      (recipe.grid.extent() * 0.5F + work.progress->offset) * kCell - Vec2{0.5F, 0.5F};
  const Vec2 step =
      box_cells(recipe, state) * (kShapeContext * kCell / (kShapeSide * kShapeCellPoints));
  if (axis == kTurnAxis) {
    // The patch squeezes the frame, and the turn is the frame's.
    const Vec2 turn = rotated({1, 0}, steps * recipe.turn_step);
    const float aspect = state.pose.size.x / state.pose.size.y;
    return {centre, Vec2{turn.x, turn.y * aspect} * step, Vec2{-turn.y / aspect, turn.x} * step};
  }
  const float factor = expf(steps * (axis == kSizeAxis ? recipe.size_step : recipe.aspect_step));
  return {centre, {step.x * factor, 0}, {0, axis == kSizeAxis ? step.y * factor : step.y / factor}};
}

/// Adds a gradient to the two nearest of eight directions, whose sum it is.
KCF_INLINE void add_gradient(Floats dx, Floats dy, Floats (&directions)[kShapeDirections]) {
  const Floats zero = all(0.0F);
  directions[0] += Max(dx - Abs(dy), zero);
  directions[1] += Max(zero - dx - Abs(dy), zero);
  directions[2] += Max(dy - Abs(dx), zero);
  directions[3] += Max(zero - dy - Abs(dx), zero);
  directions[4] += Max(Min(dx, dy), zero);
  directions[5] -= Min(Max(dx, dy), zero);
  directions[6] += Max(Min(dx, zero - dy), zero);
  directions[7] += Max(Min(zero - dx, dy), zero);
}

/// The normalised histograms of directions of a variation's cells from `cell`.
KCF_INLINE void describe_cells(const Recipe& recipe, const std::int32_t* quads, const Placement& at,
                               int cell, Floats (&directions)[kShapeDirections]) {
  const Floats index = counting(cell);
  const Floats place = index + IfThenElse(index < all(4.0F), all(1.0F),
                                          IfThenElse(index < all(28.0F), all(2.0F), all(3.0F)));
  const Floats row = to_float(truncated((place + all(0.5F)) * all(1.0F / kShapeSide)));
  const Floats u = (place - row * all(1.0F * kShapeSide) - all(0.5F * kShapeSide)) *
                   all(1.0F * kShapeCellPoints);
  const Floats v = (row - all(0.5F * kShapeSide)) * all(1.0F * kShapeCellPoints);
  Floats x = MulAdd(u, all(at.across.x), MulAdd(v, all(at.down.x), all(at.centre.x)));
  Floats y = MulAdd(u, all(at.across.y), MulAdd(v, all(at.down.y), all(at.centre.y)));

  for (Floats& direction : directions) direction = all(0.0F);
  Floats above[kShapeCellPoints + 1];
  for (Floats& grey : above) grey = all(0.0F);
  for (int j = 0; j <= kShapeCellPoints; ++j, x += all(at.down.x), y += all(at.down.y)) {
    Floats below[kShapeCellPoints + 1];
    KCF_UNROLL
    for (int i = 0; i <= kShapeCellPoints; ++i) {
      below[i] = grey_at(quads, recipe.grid, x + all(at.across.x * i), y + all(at.across.y * i));
    }
    if (j > 0) {
      KCF_UNROLL
      for (int i = 0; i < kShapeCellPoints; ++i) {
        const Floats falling = below[i + 1] - above[i];
        const Floats rising = above[i + 1] - below[i];
        add_gradient(falling + rising, falling - rising, directions);
      }
    }
    KCF_UNROLL
    for (int i = 0; i <= kShapeCellPoints; ++i) above[i] = below[i];
  }

  Floats energy = all(kShapeNoiseFloor);
  KCF_UNROLL
  for (int k = 0; k < kShapeDirections; ++k) {
    if (k >= 4) directions[k] *= all(1.41421356F);
    energy = MulAdd(directions[k], directions[k], energy);
  }
  const Floats norm = inverse_sqrt(energy);
  for (Floats& direction : directions) direction *= norm;
}

/// Describes the variations of the box at the progress's offset: all of them, or one of `parts`
/// shares. The unchanged box's description, less each cell's mean, also becomes the progress's
/// edges.
KCF_INLINE void describe_variations(const Recipe& recipe, const Work& work, int part = 0,
                                    int parts = 1) {
  const int variations = recipe.shape_axes() * kShapeSamples;
  for_squads((std::max(variations, 1) - part + parts - 1) / parts, [&](int i) KCF_LAMBDA {
    const int variation = i * parts + part;
    const int sample = variation % kShapeSamples;
    const Placement at = place_variation(recipe, work, variation / kShapeSamples, sample);
    const Floats window = MulAdd(cos_pi(all(signed_steps(sample) / 8.5F)), all(0.5F), all(0.5F));
    squad_lanes(kShapeCells, [&](int cell) KCF_LAMBDA {
      Floats directions[kShapeDirections];
      describe_cells(recipe, work.scratch.grey_quads, at, cell, directions);
      Floats mean = all(0.0F);
      for (const Floats& direction : directions) mean += direction * all(1.0F / kShapeDirections);
      KCF_UNROLL
      for (int k = 0; k < kShapeDirections; ++k) {
        const int feature = k * kShapeCells + cell;
        if (variation == 0) store(directions[k] - mean, work.progress->edges + feature);
        if (variations > 0) {
          store(directions[k] * window, work.scratch.shapes + variation * kShapeFeatures + feature);
        }
      }
    });
  });
}

/// Transforms the descriptions along each axis's samples, in place.
KCF_INLINE void transform_variations(const Recipe& recipe, const Work& work) {
  for_lanes(kShapePairs, recipe.shape_axes(), [&](int pair, int axis, int) KCF_LAMBDA {
    float* values = work.scratch.shapes + axis * kShapeValues + pair;
    Floats re[kShapeSamples];
    Floats im[kShapeSamples];
    KCF_UNROLL
    for (int k = 0; k < kShapeSamples; ++k) {
      re[k] = load(values + k * kShapeFeatures);
      im[k] = load(values + k * kShapeFeatures + kShapePairs);
    }
    dft(re, im);
    KCF_UNROLL
    for (int k = 0; k < kShapeSamples; ++k) {
      store(re[k], values + k * kShapeFeatures);
      store(im[k], values + k * kShapeFeatures + kShapePairs);
    }
  });
}

/// The pairs from `pair` of a row, which is one frequency of one axis.
KCF_INLINE Complexes load_shape(const float* shapes, int row, int pair) {
  const float* at = shapes + row * kShapeFeatures + pair;
  return {load(at), load(at + kShapePairs)};
}

/// Transforms the descriptions, and sums for each row the cross-spectrum with the model and the
/// samples' own energy.
KCF_INLINE void correlate_variations(const Recipe& recipe, const Work& work) {
  transform_variations(recipe, work);
  team_sync();
  const bool first = work.progress->first;
  for_squads(recipe.shape_axes() * kShapeSamples, [&](int row) KCF_LAMBDA {
    Complexes cross = no_complexes();
    Floats energy = all(0.0F);
    squad_lanes(kShapePairs, [&](int pair) KCF_LAMBDA {
      const Complexes z = load_shape(work.scratch.shapes, row, pair);
      if (!first) cross = cross + times_conjugate(z, load_shape(work.model.shapes, row, pair));
      energy += squared(z);
    });
    float* sums = work.progress->shape_sums[row];
    store_squad_sum(cross.re, sums);
    store_squad_sum(cross.im, sums + 1);
    store_squad_sum(energy, sums + 2);
  });
}

/// The steps by which the box should change along an axis.
KCF_INLINE float find_shape_shift(const Work& work, int axis) {
  const float* energy = work.model.shape_energy + axis * kShapeSamples;
  float re[kShapeSamples];
  float im[kShapeSamples];
  KCF_UNROLL
  for (int k = 0; k < kShapeSamples; ++k) {
    const float frequency =
        kShapeLabelSigma * kPi * static_cast<float>(signed_steps(k)) / kShapeSamples;
    // The real features' energy is shared between the frequencies k and -k of their pair.
    const float both = energy[k] + energy[(kShapeSamples - k) % kShapeSamples];
    const float gain = expf(-2 * frequency * frequency) / (0.5F * both + kShapeRegularisation);
    re[k] = gain * work.progress->shape_sums[axis * kShapeSamples + k][0];
    im[k] = gain * work.progress->shape_sums[axis * kShapeSamples + k][1];
  }
  dft(im, re);

  float shift = 0;
  float around[3] = {re[kShapeSamples - 1], re[0], re[1]};
  KCF_UNROLL
  for (int k = 1; k < kShapeSamples; ++k) {
    if (re[k] <= around[1] + 1e-4F) continue;
    shift = static_cast<float>(signed_steps(k));
    around[0] = re[k - 1];
    around[1] = re[k];
    around[2] = re[(k + 1) % kShapeSamples];
  }
  return shift + parabola_vertex(around[0], around[1], around[2]).offset;
}

/// `pose` after the shifts that were found. Errors in size and aspect add up from frame to frame,
/// so both are also drawn slightly towards the box that the user gave.
KCF_INLINE Pose reshaped(const Recipe& recipe, const Work& work, Pose pose, float trust) {
  const float* shift = work.progress->shape_shift;
  const Vec2 grown = pose.size / work.job->state.given_size;
  const float size = kSizeGain * trust * recipe.size_step * shift[kSizeAxis] -
                     kSizePull * 0.5F * logf(grown.x * grown.y);
  const float aspect = kAspectGain * trust * recipe.aspect_step * shift[kAspectAxis] -
                       kAspectPull * 0.5F * logf(grown.x / grown.y);
  pose.size = pose.size * Vec2{expf(size + aspect), expf(size - aspect)};
  // The ends of a thin box swing out of it at the first step, so its angle is hard to tell.
  const float stout = fminf(4 * fminf(pose.size.x / pose.size.y, pose.size.y / pose.size.x), 1);
  if (recipe.rotation)
    pose.angle += kTurnGain * stout * stout * trust * recipe.turn_step * shift[kTurnAxis];
  return pose;
}

/// Blends in the samples that were searched with, centred by a shift of phase.
KCF_INLINE void learn_shapes(const Recipe& recipe, const Work& work) {
  const Progress& progress = *work.progress;
  const Blend blend(progress, recipe.shape_rate);
  const int rows = recipe.shape_axes() * kShapeSamples;
  for_squads(rows, [&](int row) KCF_LAMBDA {
    const float shift = progress.first ? 0 : progress.shape_shift[row / kShapeSamples];
    const Complexes factor =
        shift_factor(all(1.0F * signed_steps(row % kShapeSamples)), kShapeSamples, shift);
    squad_lanes(kShapePairs, [&](int pair) KCF_LAMBDA {
      const Complexes z = load_shape(work.scratch.shapes, row, pair) * factor;
      float* mean = work.model.shapes + row * kShapeFeatures + pair;
      blend.into(mean, z.re);
      blend.into(mean + kShapePairs, z.im);
    });
  });
  for_each(rows, [&](int row) KCF_LAMBDA {
    blend.into(work.model.shape_energy + row, all(progress.shape_sums[row][2]), 1);
  });
}

KCF_LANES_END

#endif
