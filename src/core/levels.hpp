#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/host_device.hpp"
#include "kcf/frame.hpp"

// Finding the range that a 16-bit frame uses. The CPU and the GPU get the same answer, since all
// that they sum is whole numbers.

namespace kcf {

/// A 16-bit value v stands for the grey level (v - black) * gain, within 0..255.
struct Levels {
  int black = 0;
  float gain = 1.0F / 256;
};

/// The levels come from a square grid of points, whatever the frame's size.
constexpr int kLevelGridSide = 32;
constexpr int kLevelPoints = kLevelGridSide * kLevelGridSide;

/// What three neighbouring pixels say.
struct LevelPoint {
  std::uint16_t value;      ///< Their median, which a hot or dead pixel does not move.
  std::uint16_t roughness;  ///< How far the middle one is from the mean of the others, doubled.
};

KCF_HOST_DEVICE int within(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

/// Point `index` of the grid. Its rows and columns lean, so that together they meet as many of the
/// frame's as there are points, and a dead line counts for little.
KCF_HOST_DEVICE LevelPoint level_point(const std::uint8_t* pixels, std::size_t pitch, int width,
                                       int height, int index) {
  const int across = index % kLevelGridSide * kLevelGridSide + index / kLevelGridSide;
  const int x = (2 * across + 1) * width / (2 * kLevelPoints);
  const int y = (2 * index + 1) * height / (2 * kLevelPoints);
  const auto at = [&](int column) -> int {
    std::uint16_t value = 0;
    memcpy(&value, pixels + y * pitch + within(column, 0, width - 1) * sizeof(value),
           sizeof(value));
    return value;
  };
  const int left = at(x - 1);
  const int middle = at(x);
  const int right = at(x + 1);
  const int bend = left + right - 2 * middle;
  return {static_cast<std::uint16_t>(left < right ? within(middle, left, right)
                                                  : within(middle, right, left)),
          static_cast<std::uint16_t>(within(bend < 0 ? -bend : bend, 0, 0xFFFF))};
}

/// Puts the mean at mid-grey, and the further of the 1st and the 99th percentile most of the way to
/// black or white. So a flat background keeps its grey whether or not the grid meets a small target
/// on it. What lies so far out that it would flatten a textured scene, such as padding or a flame,
/// is left out of the percentiles.
///
/// P010 has its black and white defined. It is stretched a quarter as far, which leaves an ordinary
/// picture as it is, and at most until one count is one grey level.
///
/// `points.count(test)` and `points.sum(term)` go over all `LevelPoint`s.
template <typename Points>
KCF_HOST_DEVICE Levels levels_from(const Points& points, PixelFormat format) {
  constexpr int kTail = kLevelPoints / 100;
  constexpr int kInnerTail = kLevelPoints / 4;
  constexpr int kOutlying = 48;        // Times the range between the quartiles.
  constexpr int kPercentileGrey = 96;  // From mid-grey.
  // Noise is not stretched past a deviation of 5 grey levels, nor one count past 4.
  constexpr int kReachPerRoughness = 12;
  constexpr int kLeastRoughness = 2;

  const auto ranked = [&](std::uint16_t LevelPoint::*member, int rank) {
    int found = 0;
    for (int bit = 1 << 15; bit > 0; bit /= 2) {
      const auto bound = static_cast<std::uint16_t>(found | bit);
      if (points.count([&](LevelPoint point) { return point.*member < bound; }) <= rank) {
        found = bound;
      }
    }
    return found;
  };
  const int inner_low = ranked(&LevelPoint::value, kInnerTail);
  const int inner_high = ranked(&LevelPoint::value, kLevelPoints - 1 - kInnerTail);
  const int gap = kOutlying * (inner_high - inner_low);
  const int roughness = ranked(&LevelPoint::roughness, kLevelPoints / 2);
  const int noise = kReachPerRoughness * within(roughness, kLeastRoughness, 0xFFFF);
  const auto outlying = [&](int sign, int inner) {
    if (inner_high - inner_low <= noise) return 0;
    return points.count([&](LevelPoint point) { return sign * (point.value - inner) > gap; });
  };
  const int low = ranked(&LevelPoint::value, outlying(-1, inner_low) + kTail);
  const int high = ranked(&LevelPoint::value, kLevelPoints - 1 - outlying(1, inner_high) - kTail);
  const int mean =
      points.sum([&](LevelPoint point) { return within(point.value, low, high); }) / kLevelPoints;
  const int reach = within(2 * mean > low + high ? mean - low : high - mean, noise, 1 << 20);
  // It stays within the 16 bits, so a frame that fills them is read by its high byte.
  const int wanted = reach * 128 / kPercentileGrey;
  const int half = format == PixelFormat::p010 ? within(4 * wanted, 1 << 13, 1 << 15)
                                               : within(wanted, 1, 1 << 15);
  return {within(mean - half, 0, (1 << 16) - 2 * half), 128 / static_cast<float>(half)};
}

#ifndef __CUDACC__

/// The points of a frame in host memory, in arrays that the compiler can vectorise over.
class HostLevelPoints {
 public:
  HostLevelPoints(const std::uint8_t* pixels, std::size_t pitch, int width, int height) {
    for (int i = 0; i < kLevelPoints; ++i) {
      const LevelPoint point = level_point(pixels, pitch, width, height, i);
      values_[i] = point.value;
      roughnesses_[i] = point.roughness;
    }
  }

  template <typename Test>
  int count(const Test& test) const {
    return total<std::uint16_t>(test);
  }

  template <typename Term>
  int sum(const Term& term) const {
    return total<int>(term);
  }

 private:
  template <typename Total, typename Term>
  Total total(const Term& term) const {
    Total result = 0;
    for (int i = 0; i < kLevelPoints; ++i) result += term(LevelPoint{values_[i], roughnesses_[i]});
    return result;
  }

  std::array<std::uint16_t, kLevelPoints> values_{};
  std::array<std::uint16_t, kLevelPoints> roughnesses_{};
};

/// The levels of a plane of 16-bit values in host memory.
inline Levels measure_levels(const void* pixels, std::size_t pitch, int width, int height,
                             PixelFormat format = PixelFormat::gray16) {
  return levels_from(
      HostLevelPoints(static_cast<const std::uint8_t*>(pixels), pitch, width, height), format);
}

#endif

}  // namespace kcf
