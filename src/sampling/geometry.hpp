#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/host_device.hpp"
#include "core/levels.hpp"
#include "core/limits.hpp"
#include "core/pixel_format.hpp"
#include "kcf/frame.hpp"

namespace kcf {

/// The side of a feature cell, in patch pixels.
constexpr int kCell = 4;
constexpr float kPi = 3.14159265358979F;

struct Vec2 {
  float x;
  float y;
};

KCF_HOST_DEVICE Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
KCF_HOST_DEVICE Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
KCF_HOST_DEVICE Vec2 operator*(Vec2 a, Vec2 b) { return {a.x * b.x, a.y * b.y}; }
KCF_HOST_DEVICE Vec2 operator/(Vec2 a, Vec2 b) { return {a.x / b.x, a.y / b.y}; }
KCF_HOST_DEVICE Vec2 operator*(Vec2 a, float b) { return {a.x * b, a.y * b}; }

KCF_HOST_DEVICE float length_of(Vec2 v) { return sqrtf(v.x * v.x + v.y * v.y); }

/// `value` within [low, high]. NaN gives `low`.
KCF_HOST_DEVICE float clamped(float value, float low, float high) {
#ifdef __CUDA_ARCH__
  return fminf(fmaxf(value, low), high);
#else  // where those are calls into the C library
  value = value > low ? value : low;
  return value < high ? value : high;
#endif
}

/// The sum of the products of the members of two structs of floats.
template <typename Terms>
KCF_HOST_DEVICE float weighted_sum(const Terms& weights, const Terms& terms) {
  float a[sizeof(Terms) / sizeof(float)];
  float b[sizeof(Terms) / sizeof(float)];
  memcpy(a, &weights, sizeof(Terms));
  memcpy(b, &terms, sizeof(Terms));
  float sum = 0;
  for (std::size_t i = 0; i < sizeof(Terms) / sizeof(float); ++i) sum += a[i] * b[i];
  return sum;
}

/// `v` turned clockwise on the screen.
KCF_HOST_DEVICE Vec2 rotated(Vec2 v, float radians) {
  const float c = cosf(radians);
  const float s = sinf(radians);
  return {c * v.x - s * v.y, s * v.x + c * v.y};
}

/// A box: its centre, its own width and height, and its clockwise turn in radians.
struct Pose {
  Vec2 centre;
  Vec2 size;
  float angle;
};

/// The size of a patch in cells.
struct Grid {
  int width;
  int height;

  KCF_HOST_DEVICE constexpr int cells() const { return width * height; }
  KCF_HOST_DEVICE constexpr int pixels() const { return cells() * kCell * kCell; }
  KCF_HOST_DEVICE constexpr int bin_columns() const { return width / 2 + 1; }
  /// Elements of a plane's spectrum.
  KCF_HOST_DEVICE constexpr int bins() const { return bin_columns() * height; }
  KCF_HOST_DEVICE constexpr Vec2 extent() const {
    return {static_cast<float>(width), static_cast<float>(height)};
  }

  bool operator==(const Grid&) const = default;
};

/// The size of a patch in pixels.
inline cv::Size size_of(Grid grid) { return {grid.width * kCell, grid.height * kCell}; }

/// A response has no shift at its corner and wraps round. This gives its element for position (x,
/// y) of a score, which has no shift at (width / 2, height / 2).
KCF_HOST_DEVICE int response_index(Grid grid, int x, int y) {
  x -= grid.width / 2;
  y -= grid.height / 2;
  return (y < 0 ? y + grid.height : y) * grid.width + (x < 0 ? x + grid.width : x);
}

/// Where a patch lies in an image: the point `p` patch pixels from the patch's centre is at
/// `centre + across * p.x + down * p.y`. Pixel (0, 0) covers 0..1.
struct Placement {
  Vec2 centre;
  Vec2 across;
  Vec2 down;

  KCF_HOST_DEVICE Vec2 to_image(Vec2 p) const { return centre + across * p.x + down * p.y; }

  KCF_HOST_DEVICE Vec2 to_patch(Vec2 point) const {
    const Vec2 p = point - centre;
    const float area = across.x * down.y - across.y * down.x;
    return {(p.x * down.y - p.y * down.x) / area, (p.y * across.x - p.x * across.y) / area};
  }
};

/// A frame, or the part of it that was copied to the GPU. The pixels from `left`, `top` to `right`,
/// `bottom` inclusive exist, `planes` point at the first of them, and the border repeats outwards.
/// For YUV, `left` and `top` are even.
struct ImageView {
  const std::uint8_t* planes[3];
  int pitches[3];
  int left;
  int top;
  int right;
  int bottom;
  PixelFormat format;

  /// How 16-bit values become grey. Where the GPU measures that, it is at `device_levels` instead.
  Levels levels{};
  const Levels* device_levels = nullptr;
};

inline Vec2 extent_of(cv::Size size) {
  return {static_cast<float>(size.width), static_cast<float>(size.height)};
}

/// Where a frame's pixels are. It reads none of them, so it lacks the frame's levels.
inline ImageView layout_of(const Frame& frame) {
  ImageView image{{}, {}, 0, 0, frame.size().width - 1, frame.size().height - 1, frame.format()};
  for (int i = 0; i < 3; ++i) {
    image.planes[i] = static_cast<const std::uint8_t*>(frame.planes()[i].data);
    image.pitches[i] = static_cast<int>(frame.planes()[i].pitch);
  }
  return image;
}

#ifndef __CUDACC__
/// A frame in host memory, ready to be sampled.
inline ImageView view_of(const Frame& frame) {
  ImageView image = layout_of(frame);
  if (has_levels(frame.format()) && !frame.is_on_device()) {
    image.levels = measure_levels(frame.data(), frame.pitch(), image.right + 1, image.bottom + 1,
                                  frame.format());
  }
  return image;
}
#endif

/// A patch pixel: blue, green and red from the lowest byte up, then grey.
using Pixel = std::int32_t;

}  // namespace kcf
