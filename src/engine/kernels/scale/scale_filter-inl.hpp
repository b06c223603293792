// The scale filter (DSST, Danelljan et al. 2014). The box's size, aspect ratio and angle each have
// a one-dimensional correlation filter over samples of the box, which are cut from the patch and
// not from the frame.
#if defined(KCF_ENGINE_SCALE_SCALE_FILTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_SCALE_SCALE_FILTER_INL
#undef KCF_ENGINE_SCALE_SCALE_FILTER_INL
#else
#define KCF_ENGINE_SCALE_SCALE_FILTER_INL
#endif

#include "engine/kernels/scale/box_hog-inl.hpp"
#include "fft/butterflies-inl.hpp"

KCF_LANES_BEGIN

enum ScaleAxis { kSizeAxis, kAspectAxis, kAngleAxis };

/// Two features go through each transform, as its real and imaginary parts.
constexpr int kScalePairs = kHogFeatures / 2;

constexpr float kScaleLabelSigma = 1.0F;  // In steps.
constexpr float kScaleRegularisation = 4;

/// The window over the samples makes the filters underestimate a change, but aspect is too noisy to
/// be taken at its word.
constexpr float kSizeGain = 2;
constexpr float kAngleGain = 1.8F;
constexpr float kAspectGain = 0.6F;

/// The share of the way back to the given box that size and aspect go in each frame.
constexpr float kSizePull = 0.003F;
constexpr float kAspectPull = 0.02F;

/// Samples are in the order of a transform: 0 to 3 steps, then -4 to -1.
KCF_HOST_DEVICE constexpr int signed_steps(int sample) {
  return sample < kScaleSamples / 2 ? sample : sample - kScaleSamples;
}

/// The axes that this update measures.
KCF_INLINE int measured_axes(const Recipe& recipe, const Work& work) {
  return work.progress->glance ? 0 : recipe.scale_filter.axes;
}

/// Where in the patch a sample's points lie.
KCF_INLINE Placement place_scale_sample(const Recipe& recipe, const Work& work, int axis,
                                        int sample) {
  const TargetState& state = work.job->state;
  const auto steps = static_cast<float>(signed_steps(sample));
  const Vec2 centre =
      (recipe.grid.extent() * 0.5F + work.progress->offset) * kCell - Vec2{0.5F, 0.5F};
  const Vec2 step = box_cells(recipe, state) * (kHogContext * kCell / (kHogSide * kHogCellPoints));
  if (axis == kAngleAxis) {
    // The patch squeezes the frame, and the turn is the frame's.
    const Vec2 turn = rotated({1, 0}, steps * recipe.scale_filter.angle_step);
    const float aspect = state.pose.size.x / state.pose.size.y;
    return {centre, Vec2{turn.x, turn.y * aspect} * step, Vec2{-turn.y / aspect, turn.x} * step};
  }
  const float factor = expf(steps * (axis == kSizeAxis ? recipe.scale_filter.size_step
                                                       : recipe.scale_filter.aspect_step));
  return {centre, {step.x * factor, 0}, {0, axis == kSizeAxis ? step.y * factor : step.y / factor}};
}

/// Describes the samples of the box at the progress's offset. The unchanged box's description, less
/// each cell's mean, also becomes the progress's edges.
KCF_INLINE void describe_scale_samples(const Recipe& recipe, const Work& work) {
  const int samples = measured_axes(recipe, work) * kScaleSamples;
  const auto* grey = reinterpret_cast<const std::uint8_t*>(work.scratch.grey);
  for_subgroups(std::max(samples, 1), [&](int index) KCF_LAMBDA {
    const int sample = index % kScaleSamples;
    const Placement at = place_scale_sample(recipe, work, index / kScaleSamples, sample);
    const Floats window = MulAdd(cos_pi(all(2.0F * signed_steps(sample) / (kScaleSamples + 1))),
                                 all(0.5F), all(0.5F));
    subgroup_lanes(kHogCells, [&](int cell) KCF_LAMBDA {
      Floats directions[kHogDirections];
      describe_cells(recipe, grey, at, cell, directions);
      Floats mean = all(0.0F);
      for (const Floats& direction : directions) mean += direction * all(1.0F / kHogDirections);
      KCF_UNROLL
      for (int k = 0; k < kHogDirections; ++k) {
        const int feature = k * kHogCells + cell;
        if (index == 0) store(directions[k] - mean, work.progress->edges + feature);
        if (samples > 0) {
          store(directions[k] * window,
                work.scratch.scale_samples + index * kHogFeatures + feature);
        }
      }
    });
  });
}

/// Transforms the descriptions along each axis's samples, in place.
KCF_INLINE void transform_scale_samples(const Recipe& recipe, const Work& work) {
  for_lanes(kScalePairs, measured_axes(recipe, work), [&](int pair, int axis, int) KCF_LAMBDA {
    float* values = work.scratch.scale_samples + axis * kScaleValues + pair;
    Floats re[kScaleSamples];
    Floats im[kScaleSamples];
    KCF_UNROLL
    for (int k = 0; k < kScaleSamples; ++k) {
      re[k] = load(values + k * kHogFeatures);
      im[k] = load(values + k * kHogFeatures + kScalePairs);
    }
    dft(re, im);
    KCF_UNROLL
    for (int k = 0; k < kScaleSamples; ++k) {
      store(re[k], values + k * kHogFeatures);
      store(im[k], values + k * kHogFeatures + kScalePairs);
    }
  });
}

/// The pairs from `pair` of a row, which is one frequency of one axis.
KCF_INLINE Complexes load_pairs_of(const float* scale_samples, int row, int pair) {
  const float* at = scale_samples + row * kHogFeatures + pair;
  return {load(at), load(at + kScalePairs)};
}

/// Transforms the descriptions, and sums for each row the cross-spectrum with the model and the
/// samples' own energy.
KCF_INLINE void correlate_scale_samples(const Recipe& recipe, const Work& work) {
  transform_scale_samples(recipe, work);
  team_sync();
  const bool searching = searches(work.operation);
  for_subgroups(measured_axes(recipe, work) * kScaleSamples, [&](int row) KCF_LAMBDA {
    Complexes cross = no_complexes();
    Floats energy = all(0.0F);
    subgroup_lanes(kScalePairs, [&](int pair) KCF_LAMBDA {
      const Complexes z = load_pairs_of(work.scratch.scale_samples, row, pair);
      if (searching)
        cross = cross + times_conjugate(z, load_pairs_of(work.model.scale_samples, row, pair));
      energy += squared(z);
    });
    float* sums = work.progress->scale_sums[row];
    store_subgroup_sum(cross.re, sums);
    store_subgroup_sum(cross.im, sums + 1);
    store_subgroup_sum(energy, sums + 2);
  });
}

/// The steps by which the box should change along an axis.
KCF_INLINE float find_scale_shift(const Work& work, int axis) {
  const float* energy = work.model.scale_energy + axis * kScaleSamples;
  float re[kScaleSamples];
  float im[kScaleSamples];
  KCF_UNROLL
  for (int k = 0; k < kScaleSamples; ++k) {
    const float frequency =
        kScaleLabelSigma * kPi * static_cast<float>(signed_steps(k)) / kScaleSamples;
    // The real features' energy is shared between the frequencies k and -k of their pair.
    const float both = energy[k] + energy[(kScaleSamples - k) % kScaleSamples];
    const float gain = expf(-2 * frequency * frequency) / (0.5F * both + kScaleRegularisation);
    re[k] = gain * work.progress->scale_sums[axis * kScaleSamples + k][0];
    im[k] = gain * work.progress->scale_sums[axis * kScaleSamples + k][1];
  }
  dft(im, re);

  float shift = 0;
  float around[3] = {re[kScaleSamples - 1], re[0], re[1]};
  KCF_UNROLL
  for (int k = 1; k < kScaleSamples; ++k) {
    if (re[k] <= around[1] + 1e-4F) continue;
    shift = static_cast<float>(signed_steps(k));
    around[0] = re[k - 1];
    around[1] = re[k];
    around[2] = re[(k + 1) % kScaleSamples];
  }
  return shift + parabola_vertex(around[0], around[1], around[2]).offset;
}

/// Leaves the shift along each axis in the progress.
KCF_INLINE void find_scale_shifts(const Recipe& recipe, const Work& work) {
  Progress& progress = *work.progress;
  for_subgroups(measured_axes(recipe, work), [&](int axis) KCF_LAMBDA {
    if (is_subgroup_leader()) progress.scale_shift[axis] = find_scale_shift(work, axis);
  });
}

/// The frames for which the box may keep its shape, if it goes on changing as those shifts say.
KCF_INLINE int allowed_glances(const Recipe& recipe, const Work& work) {
  float largest = 1e-3F;
  for (int axis = 0; axis < recipe.scale_filter.axes; ++axis) {
    // A step of the angle moves the box's corners twice as far as one of the size.
    const float gain = axis == kSizeAxis     ? kSizeGain
                       : axis == kAspectAxis ? kAspectGain
                                             : 2 * kAngleGain;
    largest = fmaxf(largest, gain * fabsf(work.progress->scale_shift[axis]));
  }
  const auto frames = static_cast<float>(1 + work.job->state.glances);
  // They grow by one at a time, since one frame says little of a rate.
  const float most = fminf(frames, static_cast<float>(recipe.glance.most));
  return static_cast<int>(clamped(recipe.glance.most_shift * frames / largest - 1, 0, most));
}

/// `pose` after the shifts that were found. Errors in size and aspect add up from frame to frame,
/// so both are also drawn slightly towards the box that the user gave.
KCF_INLINE Pose rescaled(const Recipe& recipe, const Work& work, Pose pose, float reliability) {
  const float* shift = work.progress->scale_shift;
  const Vec2 grown = pose.size / work.job->state.given_size;
  const auto frames = static_cast<float>(1 + work.job->state.glances);
  const float size = kSizeGain * reliability * recipe.scale_filter.size_step * shift[kSizeAxis] -
                     kSizePull * frames * 0.5F * logf(grown.x * grown.y);
  const float aspect =
      kAspectGain * reliability * recipe.scale_filter.aspect_step * shift[kAspectAxis] -
      kAspectPull * frames * 0.5F * logf(grown.x / grown.y);
  pose.size = pose.size * Vec2{expf(size + aspect), expf(size - aspect)};
  // The ends of a thin box swing out of it at the first step, so its angle is hard to tell.
  const float stout = fminf(4 * fminf(pose.size.x / pose.size.y, pose.size.y / pose.size.x), 1);
  if (recipe.scale_filter.axes > kAngleAxis)
    pose.angle += kAngleGain * stout * stout * reliability * recipe.scale_filter.angle_step *
                  shift[kAngleAxis];
  return pose;
}

/// The shift that was found along an axis. The anchor has a share in the angle's: size and aspect
/// have a pull of their own, and this filter measures them better than the anchor does.
KCF_INLINE float anchored_shift(const Recipe& recipe, const Progress& progress, int axis) {
  const float shift = progress.scale_shift[axis];
  if (axis != kAngleAxis) return shift;
  const Anchor& anchor = progress.anchor;
  return shift + anchor.pull * (anchor.turn / recipe.scale_filter.angle_step - shift);
}

/// Blends in the samples that were searched with, centred by a shift of phase.
KCF_INLINE void learn_scale_filter(const Recipe& recipe, const Work& work) {
  const Progress& progress = *work.progress;
  const Blend blend(work, recipe.scale_filter.learning_rate);
  const int rows = recipe.scale_filter.axes * kScaleSamples;
  for_subgroups(rows, [&](int row) KCF_LAMBDA {
    const float shift =
        searches(work.operation) ? anchored_shift(recipe, progress, row / kScaleSamples) : 0;
    const Complexes factor =
        shift_factor(all(1.0F * signed_steps(row % kScaleSamples)), kScaleSamples, shift);
    subgroup_lanes(kScalePairs, [&](int pair) KCF_LAMBDA {
      const Complexes z = load_pairs_of(work.scratch.scale_samples, row, pair) * factor;
      float* mean = work.model.scale_samples + row * kHogFeatures + pair;
      blend.into(mean, z.re);
      blend.into(mean + kScalePairs, z.im);
    });
  });
  for_each(rows, [&](int row) KCF_LAMBDA {
    blend.into(work.model.scale_energy + row, all(progress.scale_sums[row][2]), 1);
  });
}

KCF_LANES_END

#endif
