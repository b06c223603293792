#include "track/mot/detections.hpp"

#include <numeric>

namespace kcf::mot {
namespace {

/// The least probabilities of each strength. The first and the last are ByteTrack's.
constexpr float kWeak = 0.1F;
constexpr float kDoubtful = 0.4F;
constexpr float kConfident = 0.7F;

/// The share of its box that a crowded measurement has in common with another.
constexpr float kCrowded = 0.4F;

}  // namespace

void ScoreScale::see(float score) {
  constexpr float kRounding = 1e-3F;
  ++seen_;
  zeros_ += score == 0 ? 1 : 0;
  negative_ += score < -kRounding ? 1 : 0;
  above_one_ += score > 1 + kRounding ? 1 : 0;
  highest_ = std::max(highest_, score);
}

Strength ScoreScale::strength(float score, std::optional<float> start_score) const {
  if (start_score && score >= *start_score) return Strength::confident;
  const float chance = probability(score);
  if (chance < kWeak) return Strength::noise;
  if (start_score || chance < kDoubtful) return Strength::weak;
  return chance < kConfident ? Strength::doubtful : Strength::confident;
}

float ScoreScale::probability(float score) const {
  if (zeros_ == seen_) return 1;  // A column of zeros holds no scores.
  // A stray row must not change the scale for good.
  const auto is_usual = [&](std::int64_t count) { return 10 * count > seen_; };
  if (is_usual(negative_)) {
    // Logits, or a classifier's margins. The best of them counts as confident, unless it is far
    // below 0.
    constexpr float kSureLogit = 2;
    constexpr float kMostRaised = 3;
    return 1 / (1 + std::exp(-score - clamped(kSureLogit - highest_, 0, kMostRaised)));
  }
  if (!is_usual(above_one_)) return score;
  if (highest_ > 80 && highest_ <= 100) return score / 100;
  // Sums of votes, whose best lie far above the other true ones.
  return std::sqrt(std::max(score, 0.0F) / highest_);
}

int Detections::assign(std::span<const Detection> found, Vec2 frame,
                       std::optional<float> start_score) {
  all_.clear();
  for (int index = 0; index < std::ssize(found); ++index) {
    const auto& [box, score, class_id] = found[index];
    if (fault_of(box, frame) != BoxFault::none || !std::isfinite(score)) continue;
    scale_.see(score);
    all_.push_back({pose_of(box), score, class_id, index, {}});
  }
  const int unfit = static_cast<int>(found.size()) - size();
  for (Measurement& one : all_) one.strength = scale_.strength(one.score, start_score);
  std::erase_if(all_, [](const Measurement& one) { return one.strength == Strength::noise; });
  fill_grid(frame);
  for (int i = 0; i < size(); ++i) all_[i].crowded = covered(all_[i].box, i) > kCrowded;
  return unfit;
}

float Detections::covered(const Pose& box, int except) const {
  float most = 0;
  for_each_cover(box, [&](int index, float share) {
    if (index != except && all_[index].strength > Strength::weak) most = std::max(most, share);
  });
  return most;
}

/// A counting sort into about as many cells as there are measurements.
void Detections::fill_grid(Vec2 frame) {
  cell_side_ = std::sqrt(frame.x * frame.y / static_cast<float>(size() + 1));
  cells_ = {static_cast<int>(frame.x / cell_side_) + 1, static_cast<int>(frame.y / cell_side_) + 1};
  const auto cell = [&](int index) {
    const cv::Point at = cell_of(all_[index].box.centre);
    return at.y * cells_.width + at.x;
  };
  starts_.assign(cells_.area() + 1, 0);
  for (int index = 0; index < size(); ++index) ++starts_[cell(index)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  by_cell_.resize(all_.size());
  for (int index = size(); index-- > 0;) by_cell_[--starts_[cell(index)]] = index;
}

}  // namespace kcf::mot
