#pragma once

#include <cstddef>
#include <cstdint>

#include "core/host_device.hpp"
#include "kcf/view.hpp"

namespace kcf {

/// A view as kernels take it: typed and unchecked, with strides in `T`s. An empty one is null.
template <typename T>
struct Plane {
  T* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t stride = 0;
  std::ptrdiff_t plane_stride = 0;

  KCF_HOST_DEVICE T& operator()(int x, int y) const { return data[y * stride + x]; }

  KCF_HOST_DEVICE Plane plane(int index) const {
    return {data + index * plane_stride, width, height, stride, plane_stride};
  }
};

template <typename T>
Plane<T> plane_of(const View& view) {
  if (view.empty()) return {};
  return {static_cast<T*>(view.data()), view.size().width, view.size().height,
          static_cast<std::ptrdiff_t>(view.pitch() / sizeof(T)),
          static_cast<std::ptrdiff_t>(view.plane_pitch() / sizeof(T))};
}

/// An 8-bit grey, BGR or BGRA image.
struct ByteImage {
  explicit ByteImage(const View& view)
      : bytes(plane_of<const std::uint8_t>(view)), channels(CV_MAT_CN(view.type())) {}

  /// Blue, green or red, as 0, 1 or 2.
  KCF_HOST_DEVICE int colour(int x, int y, int which) const {
    return bytes(x * channels + (channels == 1 ? 0 : which), y);
  }

  /// BT.601 luma in 15-bit fixed point, which equals that of `cv::cvtColor`.
  KCF_HOST_DEVICE int grey(int x, int y) const {
    return (3735 * colour(x, y, 0) + 19235 * colour(x, y, 1) + 9798 * colour(x, y, 2) + 16384) >>
           15;
  }

  Plane<const std::uint8_t> bytes;
  int channels;
};

}  // namespace kcf
