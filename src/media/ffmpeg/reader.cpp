#include <utility>

#include "media/ffmpeg/decoding.hpp"
#include "media/ffmpeg/entries.hpp"
#include "media/ffmpeg/host_pixels.hpp"
#include "media/ffmpeg/nvdec.hpp"
#include "media/ffmpeg/shortcut.hpp"

namespace kcf::io::ffmpeg {
namespace {

class Reader : public VideoReader {
 public:
  explicit Reader(VideoInput input)
      : input_(std::move(input)),
        decoding_(std::make_unique<Decoding>(input_, repeats_, false)),
        orientation_(orientation_of(decoding_->demuxer().stream())),
        live_(decoding_->demuxer().is_live()),
        fps_(decoding_->demuxer().fps()),
        frame_count_(decoding_->demuxer().frame_count()) {}

  std::optional<DecodedFrame> read() override {
    const Quiet quiet;
    FramePointer frame = decoding_->read();
    if (!frame) return std::nullopt;
    const Demuxer& demuxer = decoding_->demuxer();
    DecodedFrame decoded;
    if (frame->best_effort_timestamp != AV_NOPTS_VALUE) {
      decoded.timestamp = in_seconds(frame->best_effort_timestamp);
    }
    if (const double aspect = demuxer.pixel_aspect(*frame); aspect > 0) {
      decoded.pixel_aspect = orientation_.transpose ? 1 / aspect : aspect;
    }
    decoded.resumes = repeats_.resumes();
    decoded.pixels = pixels_of(std::move(frame));
    return decoded;
  }

  // A second decoder takes the shortcut, and replaces the first only if all goes as foreseen.
  std::vector<double> skip(std::size_t next, std::size_t index) override try {
    const Quiet quiet;
    if (input_.kind != VideoInput::Kind::file || input_.is_pipe || input_.ignore_damage) return {};
    Demuxer demuxer(input_, repeats_, false);
    std::optional<Shortcut> shortcut = find_shortcut(demuxer, index);
    if (!shortcut || next + shortcut->decoded.size() >= index ||
        (next > 0 && shortcut->times[next - 1] != decoding_->last_shown())) {
      return {};
    }
    auto decoding = std::make_unique<Decoding>(input_, repeats_, false);
    decoding->leave_out(std::move(shortcut->left_out));
    for (const std::int64_t time : shortcut->decoded) {
      if (!decoding->read() || decoding->last_shown() != time) return {};
    }
    decoding_ = std::move(decoding);
    std::vector<double> timestamps;
    for (; next < index; ++next) timestamps.push_back(in_seconds(shortcut->times[next]));
    return timestamps;
  } catch (const DataError&) {
    return {};  // `read` will come to the fault, and name its frame.
  }

  bool has_finished() const override { return decoding_ && decoding_->demuxer().has_finished(); }

  void reopen() override {
    const Quiet quiet;
    if (decoding_ && !decoding_->demuxer().may_repeat()) repeats_.clear();
    decoding_.reset();  // A camera serves one reader at a time.
    decoding_ = std::make_unique<Decoding>(input_, repeats_, true);
  }

  bool is_live() const override { return live_; }
  double fps() const override { return fps_; }
  std::size_t frame_count() const override { return frame_count_; }

 private:
  double in_seconds(std::int64_t time) const {
    return static_cast<double>(time) * av_q2d(decoding_->demuxer().time_base());
  }

  std::shared_ptr<const Pixels> pixels_of(FramePointer frame) {
    if (is_on_gpu(*frame)) {
      report("");
      const std::optional<PixelFormat> format = device_format(*frame);
      if (format) {
        return make_device_pixels(std::move(frame), *format, *input_.gpu);
      }
      frame = downloaded(*frame);
    } else if (input_.gpu) {
      const std::string& known = decoding_->gpu_obstacle();
      report(known.empty() ? "this GPU's decoder does not take its codec, profile or size" : known);
    }
    return make_host_pixels(std::move(frame), orientation_, scaler_);
  }

  void report(const std::string& obstacle) {
    if (std::exchange(reported_, obstacle) != obstacle) input_.report(obstacle);
  }

  VideoInput input_;
  Repeats repeats_;
  std::unique_ptr<Decoding> decoding_;
  Scaler scaler_;
  Orientation orientation_;
  bool live_;
  double fps_;
  std::size_t frame_count_;
  std::optional<std::string> reported_;
};

}  // namespace

std::unique_ptr<VideoReader> open_reader(const VideoInput& input) {
  const Quiet quiet;
  return std::make_unique<Reader>(input);
}

}  // namespace kcf::io::ffmpeg
