#pragma once

#include <array>
#include <cstdint>

namespace kcf {
class Archive;
}

namespace kcf::mot {

/// Judges the scores of one detector, whatever their scale. A few stray ones change nothing.
class ScoreScale {
 public:
  ScoreScale();

  void see(float score);
  bool has_seen_any() const { return seen_ > 0; }

  /// In 0..1, for a score that it has seen among the `rows` of the detector's last run.
  float probability(float score, int rows) const;

  void transfer(const Archive& archive);

 private:
  float best() const;

  std::int64_t seen_ = 0;
  std::int64_t zeros_ = 0;
  std::int64_t negative_ = 0;
  std::int64_t above_one_ = 0;
  std::int64_t above_80_ = 0;
  std::int64_t above_100_ = 0;
  std::array<float, 16> highest_{};  ///< Falling.
};

}  // namespace kcf::mot
