#pragma once

extern "C" {
#include <libswscale/swscale.h>
}

#include <array>
#include <opencv2/core/mat.hpp>

#include "media/ffmpeg/handles.hpp"

namespace kcf::io::ffmpeg {

/// Whether YUV values run from 0, as JPEG's do.
bool has_full_range(const AVFrame& frame);

/// A frame that shares the pixels of grey, BGR or BGRA of 8 or 16 bits.
FramePointer view_of(const cv::Mat& image);

/// Changes frames' format and size. YUV comes out with limited range, unless the format is JPEG's.
class Scaler {
 public:
  FramePointer convert(const AVFrame& from, AVPixelFormat format, cv::Size size);

  /// As grey or BGR of 8 or 16 bits.
  cv::Mat to_image(const AVFrame& from, int type);

 private:
  std::unique_ptr<SwsContext, decltype(&sws_freeContext)> context_{nullptr, sws_freeContext};
  std::array<int, 8> settings_{};  // what the context was made for
};

}  // namespace kcf::io::ffmpeg
