#include <utility>

#include "io/ffmpeg/codecs.hpp"
#include "io/ffmpeg/decoding.hpp"
#include "io/ffmpeg/host_pixels.hpp"

namespace kcf::io::ffmpeg {
namespace {

class Reader : public VideoReader {
 public:
  explicit Reader(VideoInput input)
      : input_(std::move(input)),
        decoding_(std::make_unique<Decoding>(input_)),
        pixels_(input_.uniform),
        orientation_(orientation_of(decoding_->demuxer().stream())),
        live_(decoding_->demuxer().is_live()),
        fps_(decoding_->demuxer().fps()),
        frame_count_(decoding_->demuxer().frame_count()) {}

  std::optional<DecodedFrame> read() override {
    FramePointer frame = decoding_->read();
    if (!frame) return std::nullopt;
    std::optional<double> timestamp;
    if (frame->best_effort_timestamp != AV_NOPTS_VALUE) {
      timestamp = static_cast<double>(frame->best_effort_timestamp) *
                  av_q2d(decoding_->demuxer().stream().time_base);
    }
    return DecodedFrame{pixels_.make(std::move(frame), orientation_), timestamp};
  }

  void reopen() override {
    decoding_.reset();  // A camera serves one reader at a time.
    decoding_ = std::make_unique<Decoding>(input_);
  }

  bool is_live() const override { return live_; }
  double fps() const override { return fps_; }
  std::size_t frame_count() const override { return frame_count_; }

 private:
  VideoInput input_;
  std::unique_ptr<Decoding> decoding_;
  HostPixelMaker pixels_;
  Orientation orientation_;
  bool live_;
  double fps_;
  std::size_t frame_count_;
};

}  // namespace

std::unique_ptr<VideoReader> open_reader(const VideoInput& input) {
  return std::make_unique<Reader>(input);
}

}  // namespace kcf::io::ffmpeg
