#include "media/ffmpeg/demuxer.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <thread>

#include "files/limits.hpp"

namespace kcf::io::ffmpeg {
namespace {

using namespace std::chrono_literals;
using Kind = VideoInput::Kind;

// How long a camera or a server may be silent.
constexpr auto kOpenPatience = 10s;
constexpr auto kLivePatience = 5s;
constexpr auto kDownloadPatience = 30s;

constexpr const char* kDamaged = "the file is damaged or cut short";

}  // namespace

Demuxer::Demuxer(const VideoInput& input) : input_(input) {
  if (input.kind != Kind::file) deadline_ = Clock::now() + kOpenPatience;
  open();
  choose_stream();
  // A playlist has a size, whether or not what it lists has an end.
  const bool has_size = context_->pb != nullptr && avio_size(context_->pb) > 0 &&
                        (context_->iformat->flags & AVFMT_NO_BYTE_SEEK) == 0;
  live_ = input.kind != Kind::file && context_->duration <= 0 && !has_size;
}

void Demuxer::open() {
  std::string address = input_.address;
  const AVInputFormat* format = nullptr;
  Dictionary options;
  if (input_.kind == Kind::file) {
    address = "file:" + std::filesystem::absolute(address).string();
  } else if (input_.kind == Kind::camera) {
    format = av_find_input_format("v4l2");
    if (format == nullptr) fail("this FFmpeg has no V4L2");
    options.set("fflags", "nonblock");
  } else {
    options.set("rtsp_flags", "prefer_tcp");
    options.set("allowed_media_types", "video");
    options.set("fpsprobesize", "0");  // which would hold the first frames back
  }
  AVFormatContext* context = allocated(avformat_alloc_context());
  context->interrupt_callback = {should_stop, this};
  check_call(avformat_open_input(&context, address.c_str(), format, options.get()));
  context_.reset(context);
}

void Demuxer::choose_stream() {
  const int first = av_find_best_stream(context_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (first >= 0) indexed_packets_ = avformat_index_get_entries_count(context_->streams[first]);
  const Quiet quiet([this](void* context) { note_error(context); });
  check_call(avformat_find_stream_info(context_.get(), nullptr));
  const int best = av_find_best_stream(context_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (best < 0 || (context_->streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) {
    fail("it has no video stream");
  }
  if (best != first) indexed_packets_ = 0;
  stream_ = context_->streams[best];
  for (unsigned i = 0; i < context_->nb_streams; ++i) {
    if (context_->streams[i] != stream_) context_->streams[i]->discard = AVDISCARD_ALL;
  }
}

int Demuxer::should_stop(void* demuxer) {
  const auto& self = *static_cast<const Demuxer*>(demuxer);
  return Clock::now() > self.deadline_ || (self.input_.cancelled && self.input_.cancelled()) ? 1
                                                                                             : 0;
}

// Some demuxers skip damage, or end at a cut, and tell only the log.
void Demuxer::note_error(void* context) {
  if (context != context_.get() || context_->pb == nullptr || first_problem_) return;
  first_problem_ = avio_tell(context_->pb);
}

// Some demuxers take a failed read for the end of the file.
void Demuxer::check_call(int code) const {
  if (code >= 0) return;
  if (Clock::now() > deadline_) fail("it does not answer");
  if (code != AVERROR_EOF || !context_) {
    fail(code == AVERROR_INVALIDDATA && stream_ != nullptr ? kDamaged : error_text(code));
  }
  if (context_->pb != nullptr && context_->pb->error != AVERROR_EOF && !live_) {
    check(context_->pb->error);
  }
}

PacketPointer Demuxer::next_packet() {
  const Quiet quiet([this](void* context) { note_error(context); });
  if (input_.kind != Kind::file) {
    deadline_ = Clock::now() + (live_ ? kLivePatience : kDownloadPatience);
  }
  PacketPointer packet = new_packet();
  for (;; av_packet_unref(packet.get())) {
    const int code =
        should_stop(this) != 0 ? AVERROR_EXIT : av_read_frame(context_.get(), packet.get());
    if (code == AVERROR(EAGAIN)) {
      std::this_thread::sleep_for(1ms);
      continue;
    }
    check_call(code);
    if (code == AVERROR_EOF) return nullptr;
    // To a decoder, an empty packet is the end.
    if (packet->stream_index == stream_->index && packet->size > 0) return packet;
  }
}

PacketPointer Demuxer::read() {
  if (ahead_.empty()) ahead_.push_back(next_packet());
  PacketPointer packet = std::move(ahead_.front());
  ahead_.pop_front();
  if (forgives_damage()) return packet;
  if (!packet) {
    if (is_cut()) fail(kDamaged);
    return nullptr;
  }
  const bool corrupt = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && !ends_a_joined_part();
  if (corrupt || is_past_a_gap(*packet)) fail(kDamaged);
  ++packets_;
  last_position_ = std::max(last_position_, packet->pos);
  return packet;
}

bool Demuxer::has_container(const char* name) const {
  return std::string_view(context_->iformat->name) == name;
}

// Transport streams may be joined end to end. Their counters jump there as they do at a loss, but
// a key frame follows.
bool Demuxer::ends_a_joined_part() {
  constexpr std::size_t kParserDelay = 2;
  if (!has_container("mpegts")) return false;
  while (ahead_.size() < kParserDelay) ahead_.push_back(next_packet());
  return std::ranges::any_of(ahead_, [](const PacketPointer& packet) {
    return packet && (packet->flags & AV_PKT_FLAG_KEY) != 0;
  });
}

bool Demuxer::is_past_a_gap(const AVPacket& packet) const {
  if (first_problem_ && packet.pos >= *first_problem_) return true;
  // The AVI demuxer steps over what is no chunk, and numbers the frames that it finds.
  return has_container("avi") && packets_ + 1 < indexed_packets_ &&
         packet.pos >= avformat_index_get_entry(stream_, static_cast<int>(packets_ + 1))->pos;
}

// The length that a header claims proves nothing, as many are wrong.
bool Demuxer::is_cut() const {
  if (first_problem_ || packets_ < indexed_packets_) return true;
  if (has_container("mpegts")) {
    // It is whole packets of one of three sizes, though a recording may start within one.
    const std::int64_t size = avio_size(context_->pb);
    return size > 0 && std::ranges::none_of(std::array{188, 192, 204}, [&](int bytes) {
             return size % bytes == 0 || (size - last_position_) % bytes == 0;
           });
  }
  // An AVI file's index is at its end. Its duration is lowered where bytes are missing.
  return has_container("avi") && indexed_packets_ == 0 && stream_->duration < stream_->nb_frames &&
         packets_ < static_cast<std::int64_t>(frame_count());
}

double Demuxer::fps() const {
  constexpr double kMostFps = 1000;
  for (const AVRational rate : {stream_->avg_frame_rate, stream_->r_frame_rate}) {
    if (rate.num > 0 && rate.den > 0 && av_q2d(rate) <= kMostFps) return av_q2d(rate);
  }
  return 0;
}

std::size_t Demuxer::frame_count() const {
  const double count =
      stream_->nb_frames > 0
          ? static_cast<double>(stream_->nb_frames)
          : std::round(fps() * static_cast<double>(context_->duration) / AV_TIME_BASE);
  return count > 0 && count <= kMaxFrames ? static_cast<std::size_t>(count) : 0;
}

}  // namespace kcf::io::ffmpeg
