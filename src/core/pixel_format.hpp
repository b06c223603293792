#pragma once

#include <array>

#include "core/host_device.hpp"
#include "kcf/frame.hpp"

namespace kcf {

inline constexpr std::array kPixelFormatNames{"gray8", "gray16", "bgr8",       "rgb8",
                                              "bgra8", "rgba8",  "nv12",       "i420",
                                              "yuyv",  "p010",   "rgb8_planar"};

/// Bytes from one pixel to the next in a frame's first plane.
KCF_HOST_DEVICE constexpr int pixel_bytes(PixelFormat format) {
  switch (format) {
    case PixelFormat::gray16:
    case PixelFormat::yuyv:
    case PixelFormat::p010:
      return 2;
    case PixelFormat::bgr8:
    case PixelFormat::rgb8:
      return 3;
    case PixelFormat::bgra8:
    case PixelFormat::rgba8:
      return 4;
    default:
      return 1;
  }
}

KCF_HOST_DEVICE constexpr bool is_yuv(PixelFormat format) {
  return format == PixelFormat::nv12 || format == PixelFormat::i420 ||
         format == PixelFormat::yuyv || format == PixelFormat::p010;
}

/// Whether the first plane has 16-bit values, which become grey by the frame's `Levels`.
KCF_HOST_DEVICE constexpr bool has_levels(PixelFormat format) {
  return format == PixelFormat::gray16 || format == PixelFormat::p010;
}

KCF_HOST_DEVICE constexpr int plane_count(PixelFormat format) {
  if (format == PixelFormat::i420 || format == PixelFormat::rgb8_planar) return 3;
  return format == PixelFormat::nv12 || format == PixelFormat::p010 ? 2 : 1;
}

/// A plane has an element of `bytes` for each block of 2^`shift_x` by 2^`shift_y` pixels.
struct PlaneShape {
  int bytes;
  int shift_x = 0;
  int shift_y = 0;

  KCF_HOST_DEVICE constexpr int row_bytes(int width) const {
    return ((width + (1 << shift_x) - 1) >> shift_x) * bytes;
  }
  KCF_HOST_DEVICE constexpr int rows(int height) const {
    return (height + (1 << shift_y) - 1) >> shift_y;
  }
};

KCF_HOST_DEVICE constexpr PlaneShape plane_shape(PixelFormat format, int plane) {
  if (format == PixelFormat::yuyv) return {4, 1, 0};
  if (plane == 0 || !is_yuv(format)) return {pixel_bytes(format)};
  return {format == PixelFormat::i420 ? 1 : 2 * pixel_bytes(format), 1, 1};
}

}  // namespace kcf
