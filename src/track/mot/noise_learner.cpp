#include "track/mot/noise_learner.hpp"

#include "track/mot/thresholds.hpp"

namespace kcf::mot {
namespace {

/// Standard deviations of a box's centre and of its sides.
struct Usual {
  Axes variances(float factor) const {
    const float of_centre = squared(centre) * factor;
    const float of_size = squared(size) * factor;
    return {of_centre, of_centre, of_size, of_size};
  }

  float centre;
  float size;
};

/// What the noises start from, at 25 frames a second.
constexpr Usual kDetector{0.04F, 0.06F};
constexpr Usual kWander{0.02F, 0.015F};
constexpr Usual kAcceleration{0.005F, 0.002F};
constexpr Usual kDrift{0.025F, 0.03F};
constexpr Usual kFirstSpeed{0.1F, 0.015F};

/// The degrees of freedom of the innovations' Student distribution.
constexpr float kFreedom = 6;

/// The logarithm of the most that a variance may differ from its first value by.
constexpr float kMostValue = 4;

/// A detector's errors last for some frames, so a track that lags by this much is still right.
constexpr float kLag = 0.2F;

}  // namespace

Innovation::Innovation(const MotionModel& model, const Pose& detection, const Noise& noise) {
  const Axes values = axes_of(detection);
  for (int i = 0; i < 4; ++i) {
    const float variance = model[i].value_variance + noise.detector[i] * model.unit(i);
    const float error = values[i] - model[i].value;
    deviations[i] =
        clamped(error * std::sqrt((kFreedom + 1) / (kFreedom * variance + error * error)), -3, 3);
    own_share[i] = clamped(model[i].value_variance / variance, 0, 1);
  }
}

float Innovation::excess(int axis) const { return squared(deviations[axis]) - 1; }

void NoiseLearner::learn(const Innovation& coasted, const std::optional<Innovation>& guided,
                         InnovationMemory& memory) {
  const Innovation& used = guided ? *guided : coasted;
  float lively = 0;
  for (int i = 0; i < 4; ++i) {
    const float now = used.deviations[i];
    const float lag = now * memory.last[i] - kLag;
    const float slow_lag = 2 * (now * memory.mean[i] - kLag);
    const float share = used.own_share[i];
    detector_.add(i, (1 - share) * used.excess(i) - lag * std::min(1.0F, 2 * (1 - share)));
    const float level = coasted.own_share[i] * coasted.excess(i);
    if (guided) drift_.add(i, share * used.excess(i) + lag);
    wander_.add(i, level + (guided ? 0 : lag));
    acceleration_.add(i, level + (guided ? 0 : slow_lag));
    lively += (level + (guided ? 0 : lag)) / 4;
    memory.last[i] = now;
    memory.mean[i] += kMemoryRate * (now - memory.mean[i]);
  }
  // It is drawn back towards 1.
  const float pull = lively + 0.4F * (1 - memory.agility) / (1 + memory.agility);
  memory.agility = clamped(memory.agility * (1 + kMemoryRate * pull), 0.05F, 20);
}

void NoiseLearner::Estimate::settle() {
  if (fresh == 0) return;
  count = std::min(count + fresh / 3, kMostCount);
  const float rate = 1 / std::max(kPriorCount + count, fresh);
  for (int i = 0; i < 4; ++i)
    value[i] = clamped(value[i] + rate * pulls[i], -kMostValue, kMostValue);
  pulls = {};
  fresh = 0;
}

void NoiseLearner::settle(std::optional<double> interval) {
  const float tempo =
      clamped(static_cast<float>(interval.value_or(kUsualInterval) / kUsualInterval), 0.4F, 4);
  const auto settled = [](Estimate& estimate, Usual usual, float factor) {
    estimate.settle();
    Axes variances = usual.variances(factor);
    for (int i = 0; i < 4; ++i) variances[i] *= std::exp(estimate.value[i]);
    return variances;
  };
  noise_ = {settled(detector_, kDetector, 1), settled(wander_, kWander, tempo),
            settled(acceleration_, kAcceleration, tempo * tempo * tempo),
            settled(drift_, kDrift, tempo), kFirstSpeed.variances(tempo * tempo)};
}

}  // namespace kcf::mot
