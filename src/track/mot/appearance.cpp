#include "track/mot/appearance.hpp"

#include <algorithm>

namespace kcf::mot {
namespace {

constexpr int kWidth = Look::kGrid.width * kCell;
constexpr int kHeight = Look::kGrid.height * kCell;

/// The difference of two channels that lies halfway to the last bin.
constexpr float kHalfChroma = 20;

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

/// In 0..1, and finest around grey.
float companded(float chroma) { return 0.5F + 0.5F * chroma / (std::abs(chroma) + kHalfChroma); }

}  // namespace

Placement Look::placement_of(const Pose& box) {
  return {box.centre, {box.size.x / kWidth, 0}, {0, box.size.y / kHeight}};
}

Look::Look(std::span<const Pixel> patch) {
  constexpr int kPixels = kWidth * kHeight;
  constexpr int kStripe = kPixels / kStripes;
  float greys[kPixels];
  float weights[kPixels];
  float places[kChannels][kPixels];  // among the bins
  float chroma = 0;
  float sum = 0;
#pragma omp simd reduction(+ : chroma, sum)
  for (int i = 0; i < kPixels; ++i) {
    const auto channel = [pixel = patch[i]](int index) {
      return static_cast<float>(pixel >> 8 * index & 0xFF);
    };
    const float redness = channel(2) - channel(1);
    const float yellowness = (channel(2) + channel(1)) / 2 - channel(0);
    greys[i] = channel(3);
    // A box's sides show the background.
    weights[i] = kWidth - std::abs(static_cast<float>(2 * (i & (kWidth - 1)) + 1 - kWidth));
    places[0][i] = (kBins - 1) * std::sqrt(channel(3) / 256);
    places[1][i] = (kBins - 1) * companded(redness);
    places[2][i] = (kBins - 1) * companded(yellowness);
    sum += channel(3);
    chroma += std::abs(redness) + std::abs(yellowness);
  }
  // A pixel is shared between the two nearest bins. Asking each bin is faster than scattering.
  for (int index = 0; index < std::ssize(colours_); ++index) {
    const auto bin = static_cast<float>(index % kBins);
    const float* place = places[index / kBins % kChannels] + index / (kBins * kChannels) * kStripe;
    float count = 0;
#pragma omp simd reduction(+ : count)
    for (int i = 0; i < kStripe; ++i) {
      const float near = 1 - std::abs(place[i] - bin);
      count += weights[i] * (near + std::abs(near));
    }
    colours_[index] = count;
  }
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) pattern_[y / 2 * kWidth + x] += greys[y * kWidth + x];
  }
  for (float& value : colours_) value = std::sqrt(value);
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
