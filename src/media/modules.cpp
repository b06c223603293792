// Loads the modules behind the media's seams, each on first use.

#include "core/module.hpp"
#include "core/text.hpp"
#include "media/images/codecs.hpp"
#include "media/video/codecs.hpp"
#include "media/window/window.hpp"

namespace kcf::io {
namespace {

/// The entry `kcf_NAME` of libkcf_NAME.so.
template <typename Entry>
Entry& entry_of(const char* name, const char* users) {
  static const Module module(text("libkcf_", name, ".so").c_str());
  try {
    return *module.function<Entry>(text("kcf_", name).c_str());
  } catch (const Unavailable& error) {
    throw Unavailable(text(users, " the ", name, " module: ", error.what()));
  }
}

}  // namespace

const ImageCodecs& image_codecs() {
  return entry_of<const ImageCodecs>("images", "JPEG and TIFF files need");
}

const VideoCodecs& video_codecs() {
  return entry_of<const VideoCodecs>("video", "video, and images other than JPEG and TIFF, need");
}

void enable_cameras() { entry_of<void()>("camera", "cameras need")(); }

const Windows& windows() { return entry_of<const Windows>("windows", "windows need"); }

}  // namespace kcf::io
