// The binary formats: the segments and scans of a JPEG, and the images that
// FFmpeg decodes.

#include "fuzz.hpp"
#include "media/codecs/jpeg.hpp"
#include "media/video/codecs.hpp"

namespace kcf::fuzz {

void test(std::string_view input) {
  unless_refused(
      [&] { check(!io::video_codecs().decode_still(input).empty(), "an image has pixels"); });
  unless_refused([&] {
    cv::Mat image;
    io::decode_jpeg(input, image);
    check(image.type() == CV_8UC1 || image.type() == CV_8UC3, "a JPEG is grey or BGR");
    check(!image.empty(), "a JPEG has pixels");
  });
}

}  // namespace kcf::fuzz
