#pragma once

#include "io/ffmpeg/scaler.hpp"
#include "io/picture.hpp"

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

/// Makes `Pixels` of the frames that a decoder leaves in host memory. It converts only those that
/// `Frame` cannot view.
class HostPixelMaker {
 public:
  /// As `VideoInput::uniform`.
  explicit HostPixelMaker(bool uniform) : uniform_(uniform) {}

  std::shared_ptr<const Pixels> make(FramePointer decoded, Orientation orientation);

  /// Whether the next frame, if it is like this, needs no conversion to be uniform with the others.
  bool admits(cv::Size size, PixelFormat format);

 private:
  struct Shape {
    cv::Size size;
    PixelFormat format;
  };

  bool uniform_;
  Shape shape_{};
  Scaler scaler_;
};

}  // namespace kcf::io::ffmpeg
