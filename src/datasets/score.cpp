#include "datasets/score.hpp"

#include <algorithm>

namespace kcf::io {
namespace {

std::optional<double> share(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

}  // namespace

void ConfidenceScore::add(const Label& label, const Result& result) {
  const double shared = overlap(label, cv::Rect2d(result.box));
  const bool lost = result.status == Status::lost;
  if (shared > kGoodOverlap) {
    good_.push_back(result.confidence);
    lost_on_good_ += lost;
  } else if (shared < kBadOverlap) {
    if (label) bad_.push_back(result.confidence);
    absent_ += !label;
    lost_on_bad_ += lost;
  }
}

void ConfidenceScore::add(const ConfidenceScore& other) {
  good_.insert(good_.end(), other.good_.begin(), other.good_.end());
  bad_.insert(bad_.end(), other.bad_.begin(), other.bad_.end());
  absent_ += other.absent_;
  lost_on_good_ += other.lost_on_good_;
  lost_on_bad_ += other.lost_on_bad_;
}

std::optional<double> ConfidenceScore::roc_area() const {
  std::vector<float> bad = bad_;
  std::sort(bad.begin(), bad.end());
  double wins = 0;
  for (const float confidence : good_) {
    const auto [low, high] = std::equal_range(bad.begin(), bad.end(), confidence);
    wins += (low - bad.begin()) + (high - low) / 2.0;  // a tie is half a win
  }
  return share(wins, static_cast<double>(good_.size()) * bad.size());
}

std::optional<double> ConfidenceScore::lost_on_good() const {
  return share(lost_on_good_, good_.size());
}

std::optional<double> ConfidenceScore::lost_on_bad() const {
  return share(lost_on_bad_, bad_.size() + absent_);
}

}  // namespace kcf::io
