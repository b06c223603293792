#pragma once

#include <algorithm>

#include "track/box.hpp"

namespace kcf {
class Archive;
}

namespace kcf::mot {

/// A Kalman filter on one coordinate that moves at a constant velocity. Time is in frames.
struct KalmanAxis {
  float value;
  float velocity;
  float value_variance;
  float covariance;
  float velocity_variance;

  /// The noises are standard deviations over one frame.
  void predict(float frames, float value_noise, float velocity_noise) {
    value += velocity * frames;
    value_variance +=
        frames * (2 * covariance + frames * velocity_variance + value_noise * value_noise);
    covariance += frames * velocity_variance;
    velocity_variance += frames * velocity_noise * velocity_noise;
  }

  void update(float measured, float noise) {
    const float total = value_variance + noise * noise;
    if (total <= 0) return;
    const float innovation = measured - value;
    value += value_variance / total * innovation;
    velocity += covariance / total * innovation;
    velocity_variance = std::max(velocity_variance - covariance * covariance / total, 0.0F);
    covariance *= noise * noise / total;
    value_variance *= noise * noise / total;
  }

  /// Changes the units of length and of velocity by these factors.
  void scale(float length, float speed) {
    value *= length;
    velocity *= speed;
    value_variance *= length * length;
    covariance *= length * speed;
    velocity_variance *= speed * speed;
  }
};

/// Standard deviations of a box's centre and sides, as shares of its sides.
struct BoxNoise {
  float centre;
  float size;

  BoxNoise operator*(float factor) const { return {centre * factor, size * factor}; }
};

constexpr BoxNoise kDetectionNoise{0.045F, 0.08F};

/// The motion of a box: SORT's Kalman filter (Bewley et al. 2016) on its centre, width and height,
/// with noises that are shares of its sides as in BoT-SORT (Aharon et al. 2022). Those noises are
/// independent, so it falls apart into a filter for each coordinate.
class MotionModel {
 public:
  MotionModel() = default;

  explicit MotionModel(const Pose& box) {
    const auto axis = [](float value, float noise, float speed) {
      return KalmanAxis{value, 0, noise * noise, 0, speed * speed};
    };
    const Vec2 noise = box.size * kDetectionNoise.centre;
    x_ = axis(box.centre.x, noise.x, kFirstVelocity.centre * box.size.x);
    y_ = axis(box.centre.y, noise.y, kFirstVelocity.centre * box.size.y);
    width_ = axis(box.size.x, noise.x, kFirstVelocity.size * box.size.x);
    height_ = axis(box.size.y, noise.y, kFirstVelocity.size * box.size.y);
  }

  Pose box() const { return {{x_.value, y_.value}, {width_.value, height_.value}, 0}; }
  Vec2 velocity() const { return {x_.velocity, y_.velocity}; }

  void predict(float frames) {
    const Vec2 size = box().size;
    x_.predict(frames, kProcess.centre * size.x, kAcceleration.centre * size.x);
    y_.predict(frames, kProcess.centre * size.y, kAcceleration.centre * size.y);
    for (KalmanAxis* side : {&width_, &height_}) {
      const float before = side->value;
      side->predict(frames, kProcess.size * before, kAcceleration.size * before);
      side->value = std::clamp(side->value, before / 2, before * 2);
      side->value = std::clamp(side->value, kMinBoxSide, kMaxBoxSide);
      side->velocity *= kGrowthInertia;
    }
  }

  void update(const Pose& measured, BoxNoise noise) {
    const Vec2 size = box().size;
    x_.update(measured.centre.x, noise.centre * size.x);
    y_.update(measured.centre.y, noise.centre * size.y);
    width_.update(measured.size.x, noise.size * size.x);
    height_.update(measured.size.y, noise.size * size.y);
  }

  /// Makes room for a measurement that the model did not expect, so that it is followed at once:
  /// the variances grow until it is within three deviations.
  void expect(Vec2 centre) {
    const auto widen = [](KalmanAxis& axis, float measured) {
      const float miss = (measured - axis.value) * (measured - axis.value);
      const float factor = std::clamp(miss / (9 * axis.value_variance), 1.0F, 1e4F);
      axis.value_variance *= factor;
      axis.covariance *= factor;
      axis.velocity_variance *= factor;
    };
    widen(x_, centre.x);
    widen(y_, centre.y);
  }

  /// Adds variance to the box, but not to its velocity.
  void add_noise(BoxNoise noise) {
    const auto add = [](KalmanAxis& axis, float amount) { axis.value_variance += amount * amount; };
    add(x_, noise.centre * width_.value);
    add(y_, noise.centre * height_.value);
    add(width_, noise.size * width_.value);
    add(height_, noise.size * height_.value);
  }

  void move(Vec2 shift) {
    x_.value += shift.x;
    y_.value += shift.y;
  }

  void set_velocity(Vec2 velocity) {
    x_.velocity = velocity.x;
    y_.velocity = velocity.y;
  }

  /// For frames that are so much larger, and so much further apart.
  void scale(Vec2 lengths, float interval) {
    for (KalmanAxis* axis : {&x_, &width_}) axis->scale(lengths.x, lengths.x * interval);
    for (KalmanAxis* axis : {&y_, &height_}) axis->scale(lengths.y, lengths.y * interval);
  }

  void transfer(const Archive& archive);

 private:
  static constexpr BoxNoise kProcess{0.05F, 0.05F};
  static constexpr BoxNoise kAcceleration{0.011F, 0.00625F};
  static constexpr BoxNoise kFirstVelocity{0.12F, 0.02F};

  /// The share of a side's growth that goes on in the next frame, so that no box shrinks away.
  static constexpr float kGrowthInertia = 0.95F;

  KalmanAxis x_{};
  KalmanAxis y_{};
  KalmanAxis width_{};
  KalmanAxis height_{};
};

}  // namespace kcf::mot
