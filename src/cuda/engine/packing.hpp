#pragma once

#include <array>

#include "sampling/geometry.hpp"

// Copying a part of a frame into one buffer.

namespace kcf::gpu {

constexpr int kLineBytes = 64;

/// The rows of one plane that are copied.
struct Rows {
  const std::uint8_t* from;
  int from_pitch;
  int bytes;
  int count;

  /// In the copy, each row starts a cache line.
  int pitch() const { return (bytes + kLineBytes - 1) / kLineBytes * kLineBytes; }
  std::size_t size() const { return static_cast<std::size_t>(pitch()) * count; }
};

/// How a part of a frame is packed into one buffer: its planes, one after another.
class Packing {
 public:
  Packing(const Frame& frame, cv::Rect area) : area_(area), format_(frame.format()) {
    const ImageView image = layout_of(frame);
    for (int i = 0; i < plane_count(format_); ++i) {
      const PlaneShape shape = plane_shape(format_, i);
      const int offset = shape.rows(area.y) * image.pitches[i] + shape.row_bytes(area.x);
      planes_[i] = {image.planes[i] + offset, image.pitches[i], shape.row_bytes(area.width),
                    shape.rows(area.height)};
    }
  }

  std::size_t bytes() const { return planes_[0].size() + planes_[1].size() + planes_[2].size(); }

  /// Fills `to` by calls of `copy(rows, to)`, and returns a view of it with the levels of `source`.
  template <typename Copy>
  ImageView fill(std::uint8_t* to, const ImageView& source, const Copy& copy) const {
    ImageView image = source;
    image.left = area_.x;
    image.top = area_.y;
    image.right = area_.br().x - 1;
    image.bottom = area_.br().y - 1;
    for (int i = 0; i < plane_count(format_); ++i) {
      copy(planes_[i], to);
      image.planes[i] = to;
      image.pitches[i] = planes_[i].pitch();
      to += planes_[i].size();
    }
    return image;
  }

 private:
  cv::Rect area_;
  PixelFormat format_;
  std::array<Rows, 3> planes_{};
};

/// Copies past the CPU's caches, from which the GPU would have to snoop each line.
void stream_rows(const Rows& rows, std::uint8_t* to);

}  // namespace kcf::gpu
