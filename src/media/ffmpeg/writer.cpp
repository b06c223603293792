#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "media/ffmpeg/entries.hpp"
#include "media/ffmpeg/scaler.hpp"

namespace kcf::io::ffmpeg {
namespace {

constexpr AVRational kFineTimeBase{1, 90'000};
constexpr int kJpegQuantiser = 3;
constexpr double kBitsPerPixel = 0.3;  // for the encoders that have no constant quality

struct CloseOutput {
  void operator()(AVFormatContext* context) const {
    avio_closep(&context->pb);
    avformat_free_context(context);
  }
};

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

/// Browsers play only 4:2:0.
AVPixelFormat format_for(const AVCodec& codec) {
  if (codec.id == AV_CODEC_ID_MJPEG) return AV_PIX_FMT_YUVJ420P;
  const AVPixelFormat* formats = formats_of(codec);
  if (formats == nullptr) return AV_PIX_FMT_YUV420P;
  return avcodec_find_best_pix_fmt_of_list(formats, AV_PIX_FMT_YUV420P, 0, nullptr);
}

class Writer : public Encoder {
 public:
  Writer(const std::filesystem::path& path, double fps, cv::Size size) {
    const std::string address = "file:" + std::filesystem::absolute(path).string();
    AVFormatContext* context = nullptr;
    avformat_alloc_output_context2(&context, nullptr, nullptr, address.c_str());
    context_.reset(context);
    const AVCodec* codec =
        context_ ? avcodec_find_encoder(codec_for(*context->oformat, address.c_str())) : nullptr;
    if (codec == nullptr) fail("there is no encoder for it; try a name ending in .mp4 or .avi");
    open_encoder(*codec, fps, size);

    stream_ = allocated(avformat_new_stream(context, nullptr));
    stream_->time_base = encoder_->time_base;
    stream_->avg_frame_rate = encoder_->framerate;
    check(avcodec_parameters_from_context(stream_->codecpar, encoder_.get()));
    if ((context->oformat->flags & AVFMT_NOFILE) == 0) {
      check(avio_open(&context->pb, address.c_str(), AVIO_FLAG_WRITE));
    }
    Dictionary options;
    options.set("movflags", "faststart");  // so that a browser plays it while it loads
    check(avformat_write_header(context, options.get()));
    is_open_ = true;
  }

  ~Writer() override { finish(); }

  void write(const cv::Mat& bgr, double time) override {
    const Quiet quiet;
    const FramePointer view = view_of(bgr);
    // Where the video lacks an odd column or row, that is cropped and not scaled away.
    view->width = bgr.cols == encoder_->width + 1 ? encoder_->width : bgr.cols;
    view->height = bgr.rows == encoder_->height + 1 ? encoder_->height : bgr.rows;
    const FramePointer frame =
        scaler_.convert(*view, encoder_->pix_fmt, {encoder_->width, encoder_->height});
    if (next_tick_ == 0) start_ = time;
    const std::int64_t tick = std::llround((time - start_) / av_q2d(encoder_->time_base));
    frame->pts = keeps_times_ ? std::max(tick, next_tick_) : next_tick_;
    frame->quality = encoder_->global_quality;
    next_tick_ = frame->pts + 1;
    check(encode(frame.get()));
  }

  void close() override { check(finish()); }

 private:
  void open_encoder(const AVCodec& codec, double fps, cv::Size size) {
    constexpr int kLargestDenominator = 60'000;
    keeps_times_ = codec.id == AV_CODEC_ID_H264 || codec.id == AV_CODEC_ID_VP8;
    encoder_ = new_codec(&codec);
    AVCodecContext& encoder = *encoder_;
    encoder.width = std::max(size.width & ~1, 2);
    encoder.height = std::max(size.height & ~1, 2);
    encoder.pix_fmt = format_for(codec);
    encoder.colorspace = AVCOL_SPC_SMPTE170M;  // as `Scaler` makes it
    encoder.color_range = codec.id == AV_CODEC_ID_MJPEG ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder.framerate = av_d2q(fps, kLargestDenominator);
    encoder.time_base = keeps_times_ ? kFineTimeBase : av_inv_q(encoder.framerate);
    encoder.max_b_frames = 0;
    encoder.thread_count = 0;
    encoder.bit_rate = std::llround(kBitsPerPixel * size.area() * fps);
    encoder.strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // MPEG at any frame rate
    if ((context_->oformat->flags & AVFMT_GLOBALHEADER) != 0) {
      encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    Dictionary options;
    if (codec.id == AV_CODEC_ID_MJPEG) {
      encoder.flags |= AV_CODEC_FLAG_QSCALE;
      encoder.global_quality = kJpegQuantiser * FF_QP2LAMBDA;
    } else if (codec.id == AV_CODEC_ID_H264) {
      options.set("preset", "veryfast");
      options.set("crf", "20");
    } else if (codec.id == AV_CODEC_ID_VP8) {
      options.set("deadline", "realtime");
    }
    check(avcodec_open2(&encoder, &codec, options.get()));
  }

  /// A null frame drains the encoder. Returns FFmpeg's code.
  int encode(const AVFrame* frame) noexcept {
    int code = avcodec_send_frame(encoder_.get(), frame);
    while (code >= 0 && (code = avcodec_receive_packet(encoder_.get(), packet_.get())) == 0) {
      packet_->duration = av_rescale_q(1, av_inv_q(encoder_->framerate), encoder_->time_base);
      av_packet_rescale_ts(packet_.get(), encoder_->time_base, stream_->time_base);
      // A container's clock may be coarser than the encoder's.
      packet_->dts = packet_->pts = std::max(packet_->pts, next_stored_);
      next_stored_ = packet_->pts + 1;
      code = av_interleaved_write_frame(context_.get(), packet_.get());
    }
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ? 0 : code;
  }

  int finish() noexcept {
    if (!std::exchange(is_open_, false)) return 0;
    const Quiet quiet;
    const int drained = encode(nullptr);
    const int ended = av_write_trailer(context_.get());
    return std::min({drained, ended, avio_closep(&context_->pb)});
  }

  std::unique_ptr<AVFormatContext, CloseOutput> context_;
  CodecPointer encoder_;
  AVStream* stream_ = nullptr;
  PacketPointer packet_ = new_packet();
  Scaler scaler_;
  bool keeps_times_ = false;
  bool is_open_ = false;
  double start_ = 0;
  std::int64_t next_tick_ = 0;    // the earliest time for a frame, in the encoder's time base
  std::int64_t next_stored_ = 0;  // and in the stream's
};

}  // namespace

std::unique_ptr<Encoder> create_encoder(const std::filesystem::path& path, double fps,
                                        cv::Size size) {
  const Quiet quiet;
  return std::make_unique<Writer>(path, fps, size);
}

}  // namespace kcf::io::ffmpeg
