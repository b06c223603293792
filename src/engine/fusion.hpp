#pragma once

#include "sampling/geometry.hpp"

// What a target keeps between the network's passes, and the confidence of both opinions.
// docs/method/hybrid.md has the equations.

namespace kcf {

struct NetworkState {
  /// The frames to its next scheduled pass, which is in the next frame at 1. It is 0 until the
  /// target has a place in the schedule.
  int countdown = 0;
  int frames_since_pass = 0;
  float change = 0;   ///< The sum of 1 less the box's likeness over those frames.
  float odds = 5;     ///< The logarithm of the odds that the network gave its last box.
  float overlap = 1;  ///< Of that box and the filter's.
  Vec2 offset{0, 0};  ///< From the filter's peak to the box's centre, as a share of the box.
};

KCF_HOST_DEVICE float log_odds(float probability) {
  const float bounded = clamped(probability, 1e-4F, 1 - 1e-4F);
  return logf(bounded / (1 - bounded));
}

/// A logistic model on the odds of the filter's confidence and of the network's last score.
KCF_HOST_DEVICE float fused_confidence(float filter_confidence, const NetworkState& network) {
  constexpr float kBias = -2.5F;
  constexpr float kFilterWeight = 0.6F;
  constexpr float kNetworkWeight = 0.55F;
  const float odds =
      kBias + kFilterWeight * log_odds(filter_confidence) + kNetworkWeight * network.odds;
  return 1 / (1 + expf(-odds));
}

}  // namespace kcf
