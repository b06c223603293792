#pragma once

#include "track/mot/motion_model.hpp"

namespace kcf::mot {

/// How far a detection lay from where a model expected it.
struct Innovation {
  Innovation(const MotionModel& model, const Pose& detection, const Noise& noise);

  /// Positive along an axis if the model was too sure, and 0 on average if it is right.
  float excess(int axis) const;

  Axes deviations;  ///< In standard deviations, and drawn in so that an outlier counts for little.
  Axes own_share;   ///< The model's share in each variance. The rest is the detector's.
};

/// What one track remembers of its innovations.
struct InnovationMemory {
  Axes last{};
  Axes mean{};
  float agility = 1;  ///< Its noises of motion over those of its source.
};

/// Learns the noises of one source from its tracks' innovations (after Mehra 1970). Their level
/// gives the sum of the noises. Innovations that keep their sign show that the tracks lag, and move
/// some of that sum from the detector to the motion.
class NoiseLearner {
 public:
  NoiseLearner() { settle(std::nullopt); }

  const Noise& noise() const { return noise_; }

  /// Takes a detection. `guided` is against the model that its track's filter has led, if it has.
  void learn(const Innovation& coasted, const std::optional<Innovation>& guided,
             InnovationMemory& memory);

  /// Takes in all that was learnt since the last call. `interval` is the frames' in seconds.
  void settle(std::optional<double> interval);

  void transfer(const Archive& archive);

 private:
  /// The logarithm of a factor on a noise's usual value, by stochastic approximation.
  struct Estimate {
    void add(int axis, float pull) {
      pulls[axis] += pull;
      if (axis == 0) ++fresh;
    }
    void settle();

    Axes value{};
    float count = 0;
    Axes pulls{};
    float fresh = 0;
  };

  Estimate detector_;
  Estimate wander_;
  Estimate acceleration_;
  Estimate drift_;
  Noise noise_{};
};

}  // namespace kcf::mot
