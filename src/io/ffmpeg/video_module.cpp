// The module behind io/video.hpp. This folder has the only code that links FFmpeg.

#include "io/ffmpeg/codecs.hpp"
#include "io/ffmpeg/demuxer.hpp"
#include "kcf/export.hpp"

namespace kcf::io::ffmpeg {
namespace {

class Codecs : public VideoCodecs {
 public:
  Codecs() {
    av_log_set_callback(Demuxer::on_log);
    avformat_network_init();
  }

  std::unique_ptr<VideoReader> open(const VideoInput& input) const override {
    return open_reader(input);
  }

  std::unique_ptr<VideoWriter> create(const std::filesystem::path& path, double fps,
                                      cv::Size size) const override {
    return create_writer(path, fps, size);
  }
};

}  // namespace

extern "C" KCF_API const VideoCodecs* kcf_video() {
  static const Codecs codecs;
  return &codecs;
}

}  // namespace kcf::io::ffmpeg
