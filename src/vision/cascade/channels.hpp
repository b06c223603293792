#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "kcf/soft_cascade.hpp"
#include "vision/plane.hpp"

// The ten channels of one pixel. The functions have no branches, so that the CPU's loops become
// vector code, and use only exactly rounded operations, so that CPU and GPU give the same bits.

namespace kcf {

constexpr int kCellSide = CascadeModel::kCell;
constexpr int kChannels = CascadeModel::kChannels;
constexpr int kSectors = 6;
constexpr int kMagnitudeChannel = 6;
constexpr int kFirstColourChannel = 7;

/// The size of the integral channels of `image`, which may be those channels already.
inline cv::Size channels_size(const View& image) {
  if (image.type() == CV_32SC1) return image.size();
  return image.size() / kCellSide + cv::Size(1, 1);
}

/// The linear light of each 8-bit sRGB value.
struct LinearLight {
  LinearLight() {
    for (int i = 0; i < 256; ++i) {
      const double c = i / 255.0;
      of[i] = static_cast<float>(c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4));
    }
  }

  static const LinearLight& table() {
    static const LinearLight instance;
    return instance;
  }

  std::array<float, 256> of;
};

/// Reflects a coordinate that lies one step outside 0..size-1, as OpenCV's filters do.
KCF_HOST_DEVICE int reflect(int i, int size) { return i < 0 ? 1 : i >= size ? size - 2 : i; }

// NOLINTNEXTLINE(bugprone-incorrect-roundings): std::lround would keep the loop scalar.
KCF_HOST_DEVICE int round_positive(float value) { return static_cast<int>(value + 0.5F); }

/// A fitted guess and one step of Halley's method: within 2e-5 on 0.0088..1.
KCF_HOST_DEVICE float cube_root(float value) {
  const float guess = 0.095F + 1.297F * std::sqrt(value) - 0.421F * value;
  const float cube = guess * guess * guess;
  return guess * (cube + 2 * value) / (2 * cube + value);
}

/// Calls `add(channel, value)` for the seven gradient channels. `grey(dx, dy)` is a neighbour.
template <typename Grey, typename Add>
KCF_HOST_DEVICE void gradient_channels(const Grey& grey, const Add& add) {
  const int dx =
      grey(1, -1) - grey(-1, -1) + 2 * (grey(1, 0) - grey(-1, 0)) + grey(1, 1) - grey(-1, 1);
  const int dy =
      grey(-1, 1) - grey(-1, -1) + 2 * (grey(0, 1) - grey(0, -1)) + grey(1, 1) - grey(1, -1);
  const int magnitude = round_positive(std::sqrt(static_cast<float>(dx * dx + dy * dy) / 128));

  // Directions from 180 degrees on are turned by 180, and tan^2(60 degrees) is 3.
  const bool turned = (dy < 0) | ((dy == 0) & (dx < 0));
  const int third = dy * dy > 3 * dx * dx ? 1 : (turned ? -dx : dx) > 0 ? 0 : 2;
  const int sector = third + (turned ? 3 : 0);
  for (int i = 0; i < kSectors; ++i) add(i, i == sector ? magnitude : 0);
  add(kMagnitudeChannel, magnitude);
}

/// Calls `add(channel, value)` for CIE L, u and v under D65, in OpenCV's 8-bit scaling.
template <typename Add>
KCF_HOST_DEVICE void colour_channels(float blue, float green, float red, const Add& add) {
  const float x = 0.412453F * red + 0.357580F * green + 0.180423F * blue;
  const float y = 0.212671F * red + 0.715160F * green + 0.072169F * blue;
  const float z = 0.019334F * red + 0.119193F * green + 0.950227F * blue;
  const float bright = 116 * cube_root(y) - 16;
  const float dark = 903.3F * y;
  const float l = y > 0.008856F ? bright : dark;
  const float inverse = 1 / (x + 15 * y + 3 * z + 1e-12F);
  const float u = 13 * l * (4 * x * inverse - 0.19793943F);
  const float v = 13 * l * (9 * y * inverse - 0.46831096F);
  add(kFirstColourChannel, round_positive(l * (255.0F / 100)));
  add(kFirstColourChannel + 1, round_positive((u + 134) * (255.0F / 354)));
  add(kFirstColourChannel + 2, round_positive((v + 140) * (255.0F / 262)));
}

/// The mean of a cell's 16 pixels, with halves rounded to even as in `cv::resize`.
KCF_HOST_DEVICE int cell_mean(int sum) { return (sum + 7 + ((sum >> 4) & 1)) >> 4; }

/// `integral_channels` for host views that were checked.
void integral_channels_on_cpu(const View& image, const View& channels);

}  // namespace kcf
