#pragma once

#include <array>

#include "core/host_device.hpp"
#include "kcf/frame.hpp"

namespace kcf {

inline constexpr std::array kPixelFormatNames{"gray8", "gray16", "bgr8", "rgb8",
                                              "bgra8", "rgba8",  "nv12"};

/// Bytes from one pixel to the next in a frame's first plane.
KCF_HOST_DEVICE constexpr int pixel_bytes(PixelFormat format) {
  switch (format) {
    case PixelFormat::gray16:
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

}  // namespace kcf
