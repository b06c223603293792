#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include "core/cores.hpp"
#include "media/ffmpeg/entries.hpp"
#include "media/ffmpeg/muxer.hpp"
#include "media/ffmpeg/scaler.hpp"

namespace kcf::io::ffmpeg {
namespace {

constexpr AVRational kFineTimeBase{1, 90'000};
constexpr int kJpegQuantiser = 3;
constexpr int kH264Quantiser = 24;
constexpr std::int64_t kMostH264Bits = 100'000'000;  // a second, well within level 5.2
constexpr int kKeyFrameInterval = 250;               // as x264's
constexpr int kLeastSlicedHeight = 128;
constexpr double kBitsPerPixel = 0.3;  // for the encoders that have no constant quality

/// Each thread holds back a frame, which a kill would lose.
constexpr int kMostThreads = 8;

AVCodecID codec_for(const AVOutputFormat& container, const char* name) {
  const std::string_view kind = container.name;
  if (kind == "avi") return AV_CODEC_ID_MJPEG;
  if (kind == "webm") return AV_CODEC_ID_VP8;
  if (kind != "image2" &&
      avformat_query_codec(&container, AV_CODEC_ID_H264, FF_COMPLIANCE_NORMAL) == 1) {
    return AV_CODEC_ID_H264;
  }
  return av_guess_codec(&container, nullptr, name, nullptr, AVMEDIA_TYPE_VIDEO);
}

/// FFmpeg's first choice for H.264 may be one that needs certain hardware.
const AVCodec* encoder_for(AVCodecID id) {
  for (const char* name : {"libx264", "libopenh264"}) {
    const AVCodec* codec = avcodec_find_encoder_by_name(name);
    if (codec != nullptr && codec->id == id) return codec;
  }
  return avcodec_find_encoder(id);
}

bool is_openh264(const AVCodec& codec) { return codec.name == std::string_view("libopenh264"); }

/// OpenH264 takes no side under 16 pixels, and no more blocks of 16 by 16 than level 5.2 has.
cv::Size size_for(const AVCodec& codec, cv::Size size) {
  constexpr int kBlock = 16;
  constexpr int kMostBlocks = 36'864;
  const auto even = [&](double scale, int least) {
    return cv::Size(std::max(static_cast<int>(size.width * scale) & ~1, least),
                    std::max(static_cast<int>(size.height * scale) & ~1, least));
  };
  if (!is_openh264(codec)) return even(1, 2);
  for (int divisor = 1;; ++divisor) {
    const cv::Size fitted = even(1.0 / divisor, kBlock);
    if (((fitted + cv::Size(kBlock - 1, kBlock - 1)) / kBlock).area() <= kMostBlocks) return fitted;
  }
}

/// Browsers play only 4:2:0.
AVPixelFormat format_for(const AVCodec& codec) {
  if (codec.id == AV_CODEC_ID_MJPEG) return AV_PIX_FMT_YUVJ420P;
  const AVPixelFormat* formats = formats_of(codec);
  if (formats == nullptr) return AV_PIX_FMT_YUV420P;
  return avcodec_find_best_pix_fmt_of_list(formats, AV_PIX_FMT_YUV420P, 0, nullptr);
}

/// Into how many slots an AVI file must divide the usual interval, so that frames at these times,
/// in such intervals, each get one and do not fall behind.
int slots_needed(const std::vector<double>& times) {
  constexpr int kMostSlots = 16;
  constexpr double kMostDelay = 1.5;
  for (int slots = 1; slots < kMostSlots; ++slots) {
    double slot = -1;
    const auto is_late = [&](double time) {
      slot = std::max(std::round(time * slots), slot + 1);
      return slot / slots - time > kMostDelay;
    };
    if (std::find_if(times.begin(), times.end(), is_late) == times.end()) return slots;
  }
  return kMostSlots;
}

class Writer : public Encoder {
 public:
  Writer(const std::filesystem::path& path, VideoShape shape)
      : path_(std::filesystem::absolute(path)),
        container_(av_guess_format(nullptr, path_.c_str(), nullptr)),
        fps_(shape.fps) {
    const AVCodec* codec =
        container_ != nullptr ? encoder_for(codec_for(*container_, path_.c_str())) : nullptr;
    if (codec == nullptr) fail("there is no encoder for it; try a name ending in .mp4 or .avi");
    open_encoder(*codec, shape);
    check(avcodec_parameters_from_context(coding_.get(), encoder_.get()));
    muxer_ = std::make_unique<Muxer>(
        path, *container_, Muxer::Track{*coding_, encoder_->time_base, encoder_->framerate},
        Muxer::Layout::growing);
  }

  ~Writer() override {
    try {
      finish();
    } catch (const std::exception&) {
      muxer_.reset();  // What it has kept plays.
    }
  }

  void write(const cv::Mat& bgr, double time) override {
    const Quiet quiet;
    const FramePointer view = view_of(bgr);
    // Where the video lacks an odd column or row, that is cropped and not scaled away.
    view->width = bgr.cols == encoder_->width + 1 ? encoder_->width : bgr.cols;
    view->height = bgr.rows == encoder_->height + 1 ? encoder_->height : bgr.rows;
    const FramePointer frame =
        scaler_.convert(*view, encoder_->pix_fmt, {encoder_->width, encoder_->height});
    if (next_tick_ == 0) start_ = time;
    // Pictures without times of their own come at the usual rate.
    shown_ = time > std::exchange(given_, time) && time - start_ > shown_ ? time - start_
             : next_tick_ == 0                                            ? 0
                                                                          : shown_ + 1 / fps_;
    if (container_->name == std::string_view("avi")) avi_times_.push_back(shown_ * fps_);
    const bool keeps_times = (container_->flags & AVFMT_NOTIMESTAMPS) == 0;
    const std::int64_t tick = std::llround(shown_ / av_q2d(encoder_->time_base));
    frame->pts = keeps_times ? std::max(tick, next_tick_) : next_tick_;
    frame->quality = encoder_->global_quality;
    frame->sample_aspect_ratio = encoder_->sample_aspect_ratio;
    next_tick_ = frame->pts + 1;
    encode(frame.get());
  }

  void close() override { finish(); }

 private:
  void open_encoder(const AVCodec& codec, VideoShape shape) {
    constexpr int kLargestDenominator = 60'000;
    constexpr int kLargestAspectTerm = 255;  // in MPEG-4
    const auto [size, pixel_aspect, fps] = shape;
    const bool has_fine_times = codec.id == AV_CODEC_ID_H264 || codec.id == AV_CODEC_ID_VP8;
    encoder_ = new_codec(&codec);
    AVCodecContext& encoder = *encoder_;
    const cv::Size coded = size_for(codec, size);
    encoder.width = coded.width;
    encoder.height = coded.height;
    encoder.pix_fmt = format_for(codec);
    encoder.colorspace = AVCOL_SPC_SMPTE170M;  // as `Scaler` makes it
    encoder.color_range = codec.id == AV_CODEC_ID_MJPEG ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder.framerate = av_d2q(fps, kLargestDenominator);
    encoder.time_base = has_fine_times ? kFineTimeBase : av_inv_q(encoder.framerate);
    encoder.max_b_frames = 0;
    encoder.thread_count = std::min(usable_cores(), kMostThreads);
    if (pixel_aspect > 0 && pixel_aspect != 1) {
      encoder.sample_aspect_ratio = av_d2q(pixel_aspect, kLargestAspectTerm);
    }
    encoder.bit_rate = std::llround(kBitsPerPixel * size.area() * fps);
    encoder.strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // MPEG at any frame rate
    if ((container_->flags & AVFMT_GLOBALHEADER) != 0) {
      encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    Dictionary options;
    if (codec.id == AV_CODEC_ID_MJPEG) {
      encoder.flags |= AV_CODEC_FLAG_QSCALE;
      encoder.global_quality = kJpegQuantiser * FF_QP2LAMBDA;
    } else if (is_openh264(codec)) {
      // It has no constant quality, so its rate control is left no choice. By itself it would write
      // only one key frame, and a player could not seek.
      encoder.qmin = encoder.qmax = kH264Quantiser;
      encoder.bit_rate = std::min(encoder.bit_rate, kMostH264Bits);
      encoder.gop_size = kKeyFrameInterval;
      // It cannot split a low picture among threads.
      if (encoder.height < kLeastSlicedHeight) encoder.slices = 1;
      options.set("coder", "cabac");  // and so the High profile
    } else if (codec.id == AV_CODEC_ID_H264) {
      options.set("preset", "veryfast");
      options.set("crf", "20");
    } else if (codec.id == AV_CODEC_ID_VP8) {
      options.set("deadline", "realtime");
    }
    check(avcodec_open2(&encoder, &codec, options.get()));
  }

  /// A null frame drains the encoder.
  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder_.get(), frame));
    for (;;) {
      PacketPointer packet = new_packet();
      const int code = avcodec_receive_packet(encoder_.get(), packet.get());
      if (code == AVERROR(EAGAIN) || code == AVERROR_EOF) return;
      check(code);
      muxer_->write(std::move(packet));
    }
  }

  void finish() {
    if (std::exchange(finished_, true)) return;
    const Quiet quiet;
    encode(nullptr);
    muxer_->close();
    const int slots = slots_needed(avi_times_);
    if ((!muxer_->is_in_fragments() && slots == 1) || !is_replaceable(path_)) return;
    try {
      rewrite(slots);
    } catch (const DataError&) {
      if (slots > 1) throw;  // An MP4 in fragments is as good to most players.
    }
  }

  /// Puts the packets into a file that is laid out for what is now known.
  void rewrite(int slots) {
    AVFormatContext* opened = nullptr;
    check(avformat_open_input(&opened, file_address(path_).c_str(), nullptr, nullptr));
    const InputPointer grown(opened);
    if (grown->nb_streams != 1) fail("it has changed meanwhile");
    // H.264's headers are stored in another form than the encoder gave them.
    AVCodecParameters& stored = *grown->streams[0]->codecpar;
    std::swap(coding_->extradata, stored.extradata);
    std::swap(coding_->extradata_size, stored.extradata_size);
    const AVRational rate = av_mul_q(encoder_->framerate, {slots, 1});
    const AVRational time_base = slots > 1 ? av_inv_q(rate) : grown->streams[0]->time_base;
    Muxer whole(path_, *container_, {*coding_, time_base, rate}, Muxer::Layout::whole);
    for (std::size_t i = 0;; ++i) {
      PacketPointer packet = new_packet();
      const int code = av_read_frame(grown.get(), packet.get());
      if (code == AVERROR_EOF) return whole.close();
      check(code);
      if (i < avi_times_.size()) packet->pts = std::llround(avi_times_[i] * slots);
      whole.write(std::move(packet));
    }
  }

  std::filesystem::path path_;
  const AVOutputFormat* container_;
  double fps_;
  CodecPointer encoder_;
  std::unique_ptr<AVCodecParameters, Freeing<avcodec_parameters_free>> coding_{
      allocated(avcodec_parameters_alloc())};
  std::unique_ptr<Muxer> muxer_;
  Scaler scaler_;
  bool finished_ = false;
  double start_ = 0;               // the first picture's time,
  double given_ = 0;               // the last one's,
  double shown_ = 0;               // and its time in the video
  std::int64_t next_tick_ = 0;     // the earliest time for a frame, in the encoder's time base
  std::vector<double> avi_times_;  // in usual intervals
};

}  // namespace

std::unique_ptr<Encoder> create_encoder(const std::filesystem::path& path, VideoShape shape) {
  const Quiet quiet;
  return std::make_unique<Writer>(path, shape);
}

}  // namespace kcf::io::ffmpeg
