#pragma once

#include <algorithm>
#include <array>

#include "track/box.hpp"
#include "track/camera_motion.hpp"

namespace kcf::mot {

/// A value for each coordinate of a box: its centre's x and y, its width and its height.
using Axes = std::array<float, 4>;

inline Axes axes_of(const Pose& box) {
  return {box.centre.x, box.centre.y, box.size.x, box.size.y};
}

inline float squared(float value) { return value * value; }

/// What is uncertain about boxes. All are variances, in units of a box's sides and of frames.
struct Noise {
  Axes detector;
  Axes wander;        ///< Of a box's steps around its velocity.
  Axes acceleration;  ///< Of the velocity's steps.
  Axes drift;         ///< Of a correlation filter's steps.
  Axes first_speed;   ///< Of a new track's velocity.
};

/// A Kalman filter on one coordinate that moves at a constant velocity. Time is in frames.
struct KalmanAxis {
  float value;
  float velocity;
  float value_variance;
  float covariance;
  float velocity_variance;

  /// The noises are variances over one frame.
  void predict(float frames, float wander, float acceleration) {
    value += velocity * frames;
    const float gained = frames * acceleration;
    value_variance +=
        frames * (2 * covariance + frames * (velocity_variance + gained / 3) + wander);
    covariance += frames * (velocity_variance + gained / 2);
    velocity_variance += gained;
  }

  void update(float measured, float variance) {
    const float total = value_variance + variance;
    if (total <= 0) return;
    const float share = 1 / total;
    const float innovation = (measured - value) * share;
    value += value_variance * innovation;
    velocity += covariance * innovation;
    velocity_variance = std::max(velocity_variance - covariance * share * covariance, 0.0F);
    covariance *= variance * share;
    value_variance *= variance * share;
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

/// The motion of a box: SORT's Kalman filter (Bewley et al. 2016) on its centre, width and height,
/// with noises that are shares of its sides as in BoT-SORT (Aharon et al. 2022). Those noises are
/// independent, so it falls apart into a filter for each coordinate.
class MotionModel {
 public:
  MotionModel() = default;
  MotionModel(const Pose& box, const Noise& noise);

  Pose box() const {
    return {{axes_[0].value, axes_[1].value}, {axes_[2].value, axes_[3].value}, 0};
  }
  Vec2 velocity() const { return {axes_[0].velocity, axes_[1].velocity}; }
  const KalmanAxis& operator[](int axis) const { return axes_[axis]; }
  KalmanAxis& operator[](int axis) { return axes_[axis]; }

  /// The square of the side along an axis, which is the unit of its noises.
  float unit(int axis) const { return squared(axes_[2 + axis % 2].value); }

  /// `agility` multiplies the noises of motion.
  void predict(float frames, const Noise& noise, float agility);

  /// The measurement's variance is `factor` times `noise`.
  void update(const Pose& measured, const Axes& noise, float factor);

  /// Makes room for a measurement that the model did not expect, so that it is followed at once.
  void expect(const Pose& measured, const Axes& noise);

  /// Moves it with the picture.
  void move(const Similarity& camera);

  void place(const Pose& box);
  void set_velocity(Vec2 velocity);

  /// For frames that are so much larger, and so much further apart.
  void scale(Vec2 lengths, float interval);

  void transfer(const Archive& archive);

 private:
  std::array<KalmanAxis, 4> axes_{};
};

}  // namespace kcf::mot
