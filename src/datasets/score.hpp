#pragma once

#include <optional>
#include <vector>

#include "core/overlap.hpp"
#include "kcf/result.hpp"
#include "kcf/scores.hpp"

namespace kcf::io {

/// Intersection over union of real-valued boxes; 0 if either is missing.
inline double overlap(const Label& a, const Label& b) { return a && b ? kcf::overlap(*a, *b) : 0; }

/// How well confidence and status tell good frames from bad ones, pooled over any number of runs.
class ConfidenceScore {
 public:
  static constexpr double kGoodOverlap = 0.5;  ///< A frame above this is good.
  static constexpr double kBadOverlap = 0.1;   ///< A frame below this is bad.

  void add(const Label& label, const Result& result);
  void add(const ConfidenceScore& other);

  /// The chance that a good frame has a higher confidence than a bad one with a visible target.
  /// These are empty where there are no such frames.
  std::optional<double> roc_area() const;
  std::optional<double> lost_on_good() const;

  /// Frames without a target count as bad here.
  std::optional<double> lost_on_bad() const;

 private:
  std::vector<float> good_;
  std::vector<float> bad_;
  std::size_t absent_ = 0;
  std::size_t lost_on_good_ = 0;
  std::size_t lost_on_bad_ = 0;
};

}  // namespace kcf::io
