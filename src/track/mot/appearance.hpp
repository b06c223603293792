#pragma once

#include <array>
#include <span>

#include "engine/engine.hpp"
#include "track/mot/thresholds.hpp"

namespace kcf {
class Archive;
}

namespace kcf::mot {

/// What a box looks like, from a patch of 8 by 16 pixels.
class Look {
 public:
  static constexpr Grid kGrid{2, 4};
  static constexpr int kStripes = 4;
  static constexpr int kChannels = 3;
  static constexpr int kBins = 8;

  static Placement placement_of(const Pose& box);

  Look() = default;
  explicit Look(std::span<const Pixel> patch);

  /// Hellinger's distance of their colours, in 0..1.
  float distance(const Look& other) const;

  /// The correlation of their grey patterns.
  float likeness(const Look& other) const;

  /// Colours say nothing between a picture by day and one in infrared.
  bool has_colours_like(const Look& other) const { return is_grey_ == other.is_grey_; }

  void blend(const Look& other, float rate);

  void transfer(const Archive& archive);

 private:
  /// The square roots of a histogram for each stripe and channel. This and the pattern have
  /// length 1.
  std::array<float, std::size_t{kStripes} * kChannels * kBins> colours_{};
  std::array<float, kGrid.pixels() / 2> pattern_{};
  bool is_grey_ = false;
};

/// A mean that forgets. It starts from a guess, which counts as a few values.
struct RunningMean {
  void add(float value) {
    count = std::min(count + 1, kMostCount);
    mean += (value - mean) / count;
  }

  float mean;
  float count = kPriorCount;
};

void transfer(const Archive& archive, RunningMean& running);

/// Learns how far the looks of one object lie apart in a source, and how far those of two.
class LookJudge {
 public:
  LookJudge();

  void learn(const Look& a, const Look& b, bool same);

  /// The log-likelihood ratio for one object against two.
  float evidence(const Look& a, const Look& b) const;

  void transfer(const Archive& archive);

 private:
  RunningMean same_;
  RunningMean other_;
  RunningMean variance_;
};

}  // namespace kcf::mot
