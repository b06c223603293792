#pragma once

#include <array>
#include <opencv2/core/types.hpp>
#include <optional>
#include <vector>

#include "kcf/export.hpp"

// The benchmarks' measures of a tracker's boxes against labels.

namespace kcf {

/// A target's box in one frame, or nothing where the target is absent.
using Label = std::optional<cv::Rect2d>;

/// The curves of OTB's one-pass evaluation (Wu, Lim and Yang 2015).
struct KCF_API Score {
  /// The share of frames whose overlap is above 0, 0.05, ... 1.
  std::array<double, 21> success{};

  /// The share of frames whose centre is within 0, 1, ... 50 pixels.
  std::array<double, 51> within{};

  double auc() const;
  double precision() const { return within[20]; }
};

/// Scores one run, a box per label. The first box counts as its label, and frames without a
/// target are left out.
/// @throws InvalidArgument if the counts differ.
KCF_API Score score(const std::vector<Label>& labels, const std::vector<Label>& boxes);

/// The mean of the curves, each with the same weight.
KCF_API Score mean(const std::vector<Score>& scores);

}  // namespace kcf
