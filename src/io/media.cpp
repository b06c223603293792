#include "io/media.hpp"

#include <cstdlib>

#include "core/module.hpp"
#include "core/text.hpp"
#include "kcf/frame.hpp"

namespace kcf::io {

const Media& media() {
  static const Module module("libkcf_media.so");
  try {
    return *module.function<MediaEntry>("kcf_media")();
  } catch (const Unavailable& error) {
    throw Unavailable(
        text("windows and images other than JPEG need the media module: ", error.what()));
  }
}

void configure_media() {
  const std::string side = std::to_string(Frame::kMaxSide);
  setenv("OPENCV_IO_MAX_IMAGE_WIDTH", side.c_str(), 1);
  setenv("OPENCV_IO_MAX_IMAGE_HEIGHT", side.c_str(), 1);
}

}  // namespace kcf::io
