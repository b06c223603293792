// The binary formats: Middlebury's .flo, the segments and scans of a JPEG, and the images that
// FFmpeg decodes.

#include "datasets/flow_file.hpp"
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

  unless_refused([&] {
    constexpr std::size_t kHeaderBytes = 12;
    const cv::Mat2f flow = io::decode_flow(input);
    check(std::string_view(flow.ptr<char>(), flow.total() * flow.elemSize()) ==
              input.substr(kHeaderBytes),
          "a flow holds the file's numbers");
    const cv::Mat3b colours = io::flow_colours(flow);
    for (int i = 0; i < flow.rows * flow.cols; ++i) {
      check(io::is_known(flow(i)) == (colours(i) != cv::Vec3b()), "only unknown motion is black");
    }
  });
}

}  // namespace kcf::fuzz
