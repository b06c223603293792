#include "media/ffmpeg/decoding.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "media/ffmpeg/nvdec.hpp"

namespace kcf::io::ffmpeg {
namespace {

/// Each thread delays a live source by a frame.
constexpr int kMostLiveThreads = 3;

/// Strict decoding of H.264 also refuses sound files: one that was cut at an open group of
/// pictures, or one from a camera that writes faulty side information. That shows within so many
/// packets, which a lenient decoder then gets again.
constexpr std::size_t kRetriedPackets = 64;

constexpr const char* kDamaged = "the file is damaged; --ignore-damage reads on";

/// Whether a raw stream's packet is an IDR picture, after which nothing refers to an earlier one.
bool is_idr(const AVPacket& packet, bool is_h264) {
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
  constexpr std::string_view kStart("\0\0\1", 3);
  for (std::size_t at = 0; (at = bytes.find(kStart, at)) != std::string_view::npos;) {
    at += kStart.size();
    const int header = at < bytes.size() ? packet.data[at] : 0;
    if (is_h264 ? (header & 31) == 5 : header >> 1 == 19 || header >> 1 == 20) return true;
  }
  return false;
}

}  // namespace

Decoding::Decoding(const VideoInput& input, Repeats& repeats, bool reconnected)
    : demuxer_(input, repeats, reconnected),
      threads_(demuxer_.is_live() ? std::min(input.threads, kMostLiveThreads) : input.threads),
      gpu_obstacle_(input.gpu ? nvdec_obstacle(demuxer_.stream()) : ""),
      gpu_(gpu_obstacle_.empty() ? input.gpu : nullptr),
      may_retry_(!demuxer_.forgives_damage() &&
                 demuxer_.stream().codecpar->codec_id == AV_CODEC_ID_H264) {
  open_decoder(!demuxer_.forgives_damage());
}

void Decoding::open_decoder(bool strict) {
  const AVCodecParameters& coding = *demuxer_.stream().codecpar;
  const AVCodec* codec = avcodec_find_decoder(coding.codec_id);
  if (codec == nullptr)
    fail("FFmpeg has no decoder for its codec, ", avcodec_get_name(coding.codec_id));
  decoder_ = new_codec(codec);
  check(avcodec_parameters_to_context(decoder_.get(), &coding));
  decoder_->pkt_timebase = demuxer_.time_base();
  decoder_->thread_count = threads_;
  if (counts_frames()) decoder_->thread_type = FF_THREAD_SLICE;  // whose log comes on this thread
  if (strict) {
    decoder_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    // FFmpeg 5 aborts where this decoder reports damage from a frame's thread.
    if (codec->id == AV_CODEC_ID_MPEG4) decoder_->thread_type = FF_THREAD_SLICE;
  } else if (!demuxer_.forgives_damage() && coding.video_delay > 0) {
    // A lenient decoder marks the frames that it mends, but threads lose the marks in reordering.
    decoder_->thread_count = 1;
  }
  if (gpu_) attach_gpu(*decoder_, gpu_);
  check(avcodec_open2(decoder_.get(), codec, nullptr));
}

FramePointer Decoding::read() {
  FramePointer frame = new_frame();
  int code = receive(*frame);
  for (; code == 0 && frames_to_repeat_ > 0; --frames_to_repeat_) code = receive(*frame);
  if (fault_ && (code == AVERROR_EOF || !is_next(*frame))) fail(*fault_);
  if (code == AVERROR_EOF) return nullptr;
  const bool mended = frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
  if (mended && !demuxer_.forgives_damage()) fail(kDamaged);
  ++frames_;
  last_shown_ = frame->best_effort_timestamp;
  return frame;
}

/// Returns 0 or the end.
int Decoding::receive(AVFrame& frame) {
  for (;;) {
    const int code = avcodec_receive_frame(decoder_.get(), &frame);
    if (code == 0 || code == AVERROR_EOF) return code;
    check_decoded(code == AVERROR(EAGAIN) ? send_packet() : code);
  }
}

// The frames before a fault are still in the decoder, so it is drained first.
int Decoding::send_packet() {
  if (sent_ < first_packets_.size()) {
    return avcodec_send_packet(decoder_.get(), first_packets_[sent_++].get());
  }
  PacketPointer packet;
  try {
    for (; packets_ < left_out_.size() && left_out_[packets_]; ++packets_) demuxer_.read();
    ++packets_;
    packet = demuxer_.read();
  } catch (const DataError& error) {
    fault_ = error.what();
  }
  if (packet) {
    if (!starts_with_key_) starts_with_key_ = (packet->flags & AV_PKT_FLAG_KEY) != 0;
    last_decoded_ = packet->dts;
  }
  const int code = send_new(packet.get());
  may_retry_ = may_retry_ && ++sent_ <= kRetriedPackets;
  if (may_retry_) {
    first_packets_.push_back(std::move(packet));
  } else {
    first_packets_.clear();
  }
  return code;
}

/// Raw H.264 and HEVC have no times, so only their pictures' own numbers show that some are
/// missing.
bool Decoding::counts_frames() const {
  return !demuxer_.forgives_damage() &&
         (demuxer_.has_container("h264") || demuxer_.has_container("hevc"));
}

int Decoding::send_new(const AVPacket* packet) {
  if (!counts_frames() || packet == nullptr) return avcodec_send_packet(decoder_.get(), packet);
  // A stream that starts elsewhere than at an IDR picture refers to what came before it.
  const bool is_h264 = demuxer_.has_container("h264");
  const bool is_under_way = had_idr_ || (frames_ > 0 && (is_h264 || had_key_));
  had_key_ |= (packet->flags & AV_PKT_FLAG_KEY) != 0;
  had_idr_ = had_idr_ || is_idr(*packet, is_h264);
  const std::string_view sign = is_h264 ? "Frame num gap" : "Could not find ref with POC";
  bool has_gap = false;
  const Quiet quiet([&](const LogLine& line) { has_gap |= line.words.starts_with(sign); });
  const int code = avcodec_send_packet(decoder_.get(), packet);
  if (has_gap && is_under_way)
    fail("frames of the file are missing here; --ignore-damage reads on");
  return code;
}

void Decoding::check_decoded(int code) {
  if (code == AVERROR(ENOMEM)) throw std::bad_alloc();
  if (code >= 0 || demuxer_.forgives_damage()) return;
  if (std::exchange(may_retry_, false)) {
    open_decoder(false);
    sent_ = 0;
    frames_to_repeat_ = frames_;
    return;
  }
  // A recording of a broadcast starts anywhere, and nothing before its first key frame decodes.
  if (frames_ > 0 || starts_with_key_.value_or(true)) fail(kDamaged);
}

/// Whether no frame that is shown before this one can be among those that a fault has cost.
bool Decoding::is_next(const AVFrame& frame) const {
  const std::int64_t time = frame.best_effort_timestamp;
  if (decoder_->has_b_frames == 0 || demuxer_.forgives_damage()) return true;
  if (time == AV_NOPTS_VALUE || last_shown_ == AV_NOPTS_VALUE) return false;
  const double gap =
      (static_cast<double>(time) - static_cast<double>(last_shown_)) * av_q2d(demuxer_.time_base());
  return time <= last_decoded_ || (demuxer_.fps() > 0 && gap * demuxer_.fps() < 1.5);
}

}  // namespace kcf::io::ffmpeg
