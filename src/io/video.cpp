#include "io/video.hpp"

#include "core/module.hpp"
#include "core/text.hpp"

namespace kcf::io {

const VideoCodecs& video_codecs() {
  static const Module module("libkcf_video.so");
  try {
    return *module.function<VideoEntry>("kcf_video")();
  } catch (const Unavailable& error) {
    throw Unavailable(text("video needs the video module: ", error.what()));
  }
}

void enable_cameras() {
  static const Module module("libkcf_camera.so");
  try {
    module.function<void()>("kcf_enable_cameras")();
  } catch (const Unavailable& error) {
    throw Unavailable(text("cameras need the camera module: ", error.what()));
  }
}

}  // namespace kcf::io
