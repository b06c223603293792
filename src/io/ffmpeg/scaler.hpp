#pragma once

extern "C" {
#include <libswscale/swscale.h>
}

#include <array>
#include <opencv2/core/types.hpp>

#include "io/ffmpeg/handles.hpp"

namespace kcf::io::ffmpeg {

/// Whether YUV values run from 0, as JPEG's do.
bool has_full_range(const AVFrame& frame);

/// Changes frames' format and size. YUV comes out with limited range, unless the format is JPEG's.
class Scaler {
 public:
  FramePointer convert(const AVFrame& from, AVPixelFormat format, cv::Size size);

 private:
  std::unique_ptr<SwsContext, decltype(&sws_freeContext)> context_{nullptr, sws_freeContext};
  std::array<int, 8> settings_{};  // what the context was made for
};

}  // namespace kcf::io::ffmpeg
