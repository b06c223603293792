#pragma once

#include "core/pixels.hpp"
#include "media/ffmpeg/scaler.hpp"

namespace kcf::io::ffmpeg {

/// What a player does to the stored picture, in this order.
struct Orientation {
  bool transpose = false;
  bool mirror_x = false;
  bool mirror_y = false;

  bool is_upright() const { return !transpose && !mirror_x && !mirror_y; }
};

/// From the container's display matrix, to the nearest quarter turn.
Orientation orientation_of(const AVStream& stream);

/// For a frame that a decoder has left in host memory. It is converted only if `Frame` cannot view
/// it.
std::shared_ptr<const Pixels> make_host_pixels(FramePointer decoded, Orientation orientation,
                                               Scaler& scaler);

}  // namespace kcf::io::ffmpeg
