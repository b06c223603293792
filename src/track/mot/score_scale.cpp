#include "track/mot/score_scale.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace kcf::mot {
namespace {

/// Strays are at most one in so many.
constexpr int kStrays = 10;

}  // namespace

ScoreScale::ScoreScale() { highest_.fill(-INFINITY); }

void ScoreScale::see(float score) {
  constexpr float kRounding = 1e-3F;
  ++seen_;
  zeros_ += score == 0 ? 1 : 0;
  negative_ += score < -kRounding ? 1 : 0;
  above_one_ += score > 1 + kRounding ? 1 : 0;
  above_80_ += score > 80 ? 1 : 0;
  above_100_ += score > 100 ? 1 : 0;
  if (score <= highest_.back()) return;
  highest_.back() = score;
  std::ranges::sort(highest_, std::greater());
}

/// The highest score that is not far above those after it.
float ScoreScale::best() const {
  const float usual = highest_[std::min<std::int64_t>(seen_ / kStrays, std::ssize(highest_) - 1)];
  for (const float score : highest_) {
    if (score <= usual + 3 * std::abs(usual)) return score;
  }
  return usual;
}

float ScoreScale::probability(float score, int rows) const {
  // A column of zeros holds no scores. Strays are counted against the earlier runs, since a
  // detector that pads its output with zeros has few other scores too, but has them in most runs.
  if (score == 0 && kStrays * (seen_ - zeros_ - 1) < (seen_ - 1) / rows) return 1;
  if (kStrays * negative_ > seen_) {
    // Logits, or a classifier's margins. The best of them counts as confident, unless it is far
    // below 0.
    constexpr float kSureLogit = 2;
    constexpr float kMostRaised = 3;
    return 1 / (1 + std::exp(-score - std::clamp(kSureLogit - best(), 0.0F, kMostRaised)));
  }
  if (kStrays * above_one_ <= seen_) return std::clamp(score, 0.0F, 1.0F);
  if (kStrays * above_100_ < above_80_ && best() > 80) return std::clamp(score / 100, 0.0F, 1.0F);
  // Sums of votes, whose best lie far above the other true ones.
  return std::sqrt(std::clamp(score / std::max(best(), 1.0F), 0.0F, 1.0F));
}

}  // namespace kcf::mot
