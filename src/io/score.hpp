#pragma once

#include <array>
#include <optional>
#include <vector>

#include "io/region.hpp"
#include "kcf/result.hpp"

namespace kcf::io {

/// Intersection over union of real-valued boxes; 0 if either is missing.
double overlap(const Label& a, const Label& b);

/// The curves of OTB's one-pass evaluation (Wu, Lim and Yang 2015).
struct Score {
  /// The share of frames whose overlap is above 0, 0.05, ... 1.
  std::array<double, 21> success{};

  /// The share of frames whose centre is within 0, 1, ... 50 pixels.
  std::array<double, 51> within{};

  double auc() const;
  double precision() const { return within[20]; }
};

/// Scores one run, a box per label. The first box counts as its label, and frames without a
/// target are left out.
/// @throws DataError if the counts differ.
Score score(const std::vector<Label>& labels, const std::vector<Label>& boxes);

/// The mean of the curves, each with the same weight.
Score mean(const std::vector<Score>& scores);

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
