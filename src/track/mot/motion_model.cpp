#include "track/mot/motion_model.hpp"

namespace kcf::mot {
namespace {

/// The share of a side's growth that goes on in the next frame, so that no box shrinks away.
constexpr float kGrowthInertia = 0.9F;

/// In variances. A measurement that is further off shows that the model was too sure of itself.
constexpr float kMostSurprise = 12;

}  // namespace

MotionModel::MotionModel(const Pose& box, const Noise& noise) {
  place(box);
  for (int i = 0; i < 4; ++i) {
    axes_[i].value_variance = noise.detector[i] * unit(i);
    axes_[i].velocity_variance = noise.first_speed[i] * unit(i);
  }
}

void MotionModel::predict(float frames, const Noise& noise, float agility) {
  for (int i = 0; i < 4; ++i) {
    KalmanAxis& axis = axes_[i];
    const float before = axis.value;
    const float lively = agility * unit(i);
    axis.predict(frames, noise.wander[i] * lively, noise.acceleration[i] * lively);
    if (i < 2) continue;
    axis.value = std::clamp(axis.value, before / 2, before * 2);
    axis.value = std::clamp(axis.value, kMinBoxSide, kMaxBoxSide);
    axis.velocity *= kGrowthInertia;
    axis.covariance *= kGrowthInertia;
    axis.velocity_variance *= kGrowthInertia * kGrowthInertia;
  }
}

void MotionModel::update(const Pose& measured, const Axes& noise, float factor) {
  const Axes values = axes_of(measured);
  for (int i = 0; i < 4; ++i) axes_[i].update(values[i], noise[i] * factor * unit(i));
}

void MotionModel::expect(const Pose& measured, const Axes& noise) {
  const Axes values = axes_of(measured);
  for (int i = 0; i < 4; ++i) {
    KalmanAxis& axis = axes_[i];
    const float needed = squared(values[i] - axis.value) / kMostSurprise - noise[i] * unit(i);
    if (needed <= axis.value_variance) continue;
    const float factor = clamped(needed / axis.value_variance, 1, 1e4F);
    axis.value_variance *= factor;
    axis.covariance *= factor;
    axis.velocity_variance *= factor;
  }
}

void MotionModel::move(const Similarity& camera) {
  const Pose before = box();
  place({before.centre + camera.at(before.centre), before.size * camera.scale(), 0});
  set_velocity(velocity() + camera.at(velocity()) - camera.shift);
}

void MotionModel::place(const Pose& box) {
  const Axes values = axes_of(box);
  for (int i = 0; i < 4; ++i) axes_[i].value = values[i];
}

void MotionModel::set_velocity(Vec2 velocity) {
  axes_[0].velocity = velocity.x;
  axes_[1].velocity = velocity.y;
}

void MotionModel::scale(Vec2 lengths, float interval) {
  for (int i = 0; i < 4; ++i) {
    const float length = i % 2 == 0 ? lengths.x : lengths.y;
    axes_[i].scale(length, length * interval);
  }
}

}  // namespace kcf::mot
