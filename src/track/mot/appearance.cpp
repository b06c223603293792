#include "track/mot/appearance.hpp"

#include <algorithm>

#include "track/mot/colour_counts.hpp"

namespace kcf::mot {
namespace {

constexpr int kWidth = Look::kGrid.width * kCell;
constexpr int kHeight = Look::kGrid.height * kCell;

/// The distances that a judge starts from.
constexpr float kSameDistance = 0.15F;
constexpr float kOtherDistance = 0.4F;
constexpr float kDeviation = 0.08F;

template <std::size_t N>
float dot(const std::array<float, N>& a, const std::array<float, N>& b) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < N; ++i) sum += a[i] * b[i];
  return sum;
}

template <std::size_t N>
void normalise(std::array<float, N>& values) {
  const float factor = 1 / std::sqrt(dot(values, values) + 1e-9F);
  for (float& value : values) value *= factor;
}

template <std::size_t N>
void mix(std::array<float, N>& values, const std::array<float, N>& other, float rate) {
  for (std::size_t i = 0; i < N; ++i) values[i] += rate * (other[i] - values[i]);
  normalise(values);
}

}  // namespace

Placement Look::placement_of(const Pose& box) {
  return {box.centre, {box.size.x / kWidth, 0}, {0, box.size.y / kHeight}};
}

Look::Look(std::span<const Pixel> patch) {
  const auto [sum, chroma] = count_look_colours(patch.data(), colours_.data());
  for (int y = 0; y < kHeight / 2; ++y) {
    const Pixel* upper = &patch[2 * y * kWidth];
    for (int x = 0; x < kWidth; ++x) {
      pattern_[y * kWidth + x] =
          static_cast<float>((upper[x] >> 24 & 0xFF) + (upper[x + kWidth] >> 24 & 0xFF));
    }
  }
  for (float& value : pattern_) value -= sum / static_cast<float>(pattern_.size());
  normalise(colours_);
  normalise(pattern_);
  is_grey_ = chroma < kGrid.pixels();
}

float Look::distance(const Look& other) const {
  return std::sqrt(clamped(1 - dot(colours_, other.colours_), 0, 1));
}

float Look::likeness(const Look& other) const { return dot(pattern_, other.pattern_); }

void Look::blend(const Look& other, float rate) {
  mix(colours_, other.colours_, has_colours_like(other) ? rate : 1);
  mix(pattern_, other.pattern_, rate);
  is_grey_ = other.is_grey_;
}

LookJudge::LookJudge()
    : same_{kSameDistance}, other_{kOtherDistance}, variance_{kDeviation * kDeviation} {}

void LookJudge::learn(const Look& a, const Look& b, bool same) {
  if (!a.has_colours_like(b)) return;
  const float distance = a.distance(b);
  RunningMean& own = same ? same_ : other_;
  own.add(distance);
  variance_.add((distance - own.mean) * (distance - own.mean));
}

float LookJudge::evidence(const Look& a, const Look& b) const {
  if (!a.has_colours_like(b)) return 16 * (a.likeness(b) - 0.5F);
  // As for two normal distributions of one variance.
  const float gap = std::max(other_.mean - same_.mean, 0.0F);
  return gap * (same_.mean + gap / 2 - a.distance(b)) /
         (variance_.mean + kDeviation * kDeviation / 4);
}

}  // namespace kcf::mot
