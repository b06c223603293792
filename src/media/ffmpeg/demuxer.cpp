#include "media/ffmpeg/demuxer.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "files/limits.hpp"

namespace kcf::io::ffmpeg {
namespace {

using namespace std::chrono_literals;

// How long a camera or a server may be silent. A playlist is so from one segment to the next.
constexpr auto kLivePatience = 5s;
constexpr auto kLongPatience = 30s;

/// Where a short probe has measured no rate, FFmpeg 7 guesses that of the codec's fields.
void count_frames_not_fields([[maybe_unused]] AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 0)
  const AVRational frames = stream.codecpar->framerate;
  if (stream.avg_frame_rate.num == 0 && frames.num > 0 &&
      av_cmp_q(stream.r_frame_rate, av_mul_q(frames, {2, 1})) == 0) {
    stream.r_frame_rate = frames;
  }
#endif
}

}  // namespace

Demuxer::Demuxer(const VideoInput& input, Repeats& repeats, bool reconnected)
    : input_(input), repeats_(repeats), reconnected_(reconnected), connection_(input) {
  const Clock::time_point start = Clock::now();
  choose_stream();
  waited_ = Clock::now() - start;
  const AVFormatContext& format = connection_.format();
  // A playlist has a size, whether or not what it lists has an end.
  const bool has_size =
      format.pb != nullptr && avio_size(format.pb) > 0 && !connection_.is_in_segments();
  live_ = input.kind != VideoInput::Kind::file && format.duration <= 0 && !has_size;
  if (live_ && !reconnected && is_a_download()) live_ = false;
  stamps_ = live_ && ((format.iformat->flags & AVFMT_NOTIMESTAMPS) != 0 ||
                      std::string_view(format.iformat->name).ends_with("_pipe"));
  repeats_.restart(!live_ && connection_.is_in_segments());
}

void Demuxer::choose_stream() {
  AVFormatContext& format = connection_.format();
  const auto best_stream = [&] {
    return av_find_best_stream(&format, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  };
  const int first = best_stream();
  const int declared = static_cast<int>(format.nb_streams);
  Losses::Declared before;
  if (first >= 0) {
    before = {avformat_index_get_entries_count(format.streams[first]),
              format.streams[first]->codecpar->codec_id};
  }
  if (connection_.is_in_segments()) connection_.allow(kLongPatience);
  if (const int code = connection_.probe(); code != AVERROR_EOF) check(code);
  int best = best_stream();
  // In a broadcast's container, a stream that turns up later may be that of a second recording.
  const bool may_have_parts =
      connection_.has_container("mpegts") || connection_.has_container("mpeg");
  if (may_have_parts && best >= declared && first >= 0) best = first;
  if (best < 0 || (format.streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) {
    fail("it has no video stream");
  }
  stream_ = format.streams[best];
  count_frames_not_fields(*stream_);
  for (unsigned i = 0; i < format.nb_streams; ++i) {
    AVStream& other = *format.streams[i];
    const bool watched = may_have_parts && other.codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    if (&other != stream_ && !watched) other.discard = AVDISCARD_ALL;
  }
  losses_.emplace(connection_, *stream_, best == first ? before : Losses::Declared{});
}

// HTTP's chunks carry cameras and files alike. A file ends at once, or comes far faster than it
// plays.
bool Demuxer::is_a_download() {
  constexpr Seconds kFirstWait{0.2};
  constexpr Seconds kLongestWait{1};
  constexpr double kLeastSpeed = 4;
  constexpr Seconds kLongestBacklog{30};  // that a camera's server may keep
  constexpr std::size_t kMostBytes = 64 * kMebibyte;
  const Connection::Signs& signs = connection_.signs();
  if (!signs.in_chunks || connection_.is_in_segments() || connection_.has_container("mpjpeg")) {
    return false;
  }
  for (std::size_t bytes = 0; !signs.had_last_chunk; bytes += ahead_.back().packet->size) {
    if (played() > kLongestBacklog || bytes > kMostBytes) return true;
    if (waited_ > std::min(kFirstWait + played() / kLeastSpeed, kLongestWait) && packets_ > 0) {
      return false;
    }
    read_ahead();
    if (!ahead_.back().packet) break;
  }
  return signs.had_last_chunk;
}

Demuxer::Seconds Demuxer::played() const {
  constexpr double kUsualFps = 25;
  return Seconds(static_cast<double>(packets_) / (fps() > 0 ? fps() : kUsualFps));
}

bool Demuxer::may_repeat() const {
  return connection_.is_in_segments() ||
         (played() > 2 * waited_ && !connection_.has_container("mpjpeg"));
}

bool Demuxer::has_finished() const {
  const Connection::Signs& signs = connection_.signs();
  if (connection_.is_in_segments()) {
    // FFmpeg can seek in a playlist once that has its end.
    const bool has_end = connection_.has_container("hls") && !signs.lost_playlist &&
                         (connection_.format().ctx_flags & AVFMTCTX_UNSEEKABLE) == 0;
    return ended_ && signs.lost_part.empty() && (has_end || !live_);
  }
  return signs.in_chunks ? signs.had_last_chunk || is_cut_again_ : repeats_.was_a_replay();
}

PacketPointer Demuxer::next_packet() {
  connection_.allow(live_ && !connection_.is_in_segments() ? kLivePatience : kLongPatience);
  PacketPointer packet = new_packet();
  for (int code = 0; (code = connection_.read(*packet)) != AVERROR_EOF;
       av_packet_unref(packet.get())) {
    if (code == AVERROR_INVALIDDATA) fail(kDamagedFile);
    check(code);
    losses_->note(*packet);
    // To a decoder, an empty packet is the end.
    if (packet->stream_index == stream_->index && packet->size > 0) return packet;
  }
  // Some demuxers take a failed read for the end of the file.
  const AVIOContext* io = connection_.format().pb;
  if (io != nullptr && io->error != AVERROR_EOF && !live_ && !connection_.is_in_segments()) {
    check(io->error);
  }
  return nullptr;
}

void Demuxer::read_ahead() {
  const Clock::time_point start = Clock::now();
  try {
    ahead_.push_back({next_packet(), Clock::now()});
    ++packets_;
  } catch (const DataError&) {
    ahead_.push_back({nullptr, Clock::now(), std::current_exception()});
  }
  waited_ += ahead_.back().time - start;
}

const AVPacket* Demuxer::peek(std::size_t count) {
  const AVPacket* last = nullptr;
  for (std::size_t i = 0; i < count; ++i) {
    if (i == ahead_.size()) read_ahead();
    if (!ahead_[i].packet) break;
    last = ahead_[i].packet.get();
  }
  return last;
}

void Demuxer::check_live_end() {
  const Connection::Signs& signs = connection_.signs();
  if (!signs.lost_part.empty()) fail(signs.lost_part);
  is_cut_again_ = signs.in_chunks && !signs.had_last_chunk && !connection_.is_in_segments() &&
                  repeats_.was_a_replay();
  if (is_cut_again_ && !input_.ignore_damage) fail(kDamagedFile);
}

PacketPointer Demuxer::read() {
  if (ahead_.empty()) read_ahead();
  Arrival arrival = std::move(ahead_.front());
  ahead_.pop_front();
  // HTTP without a length ends in an error, also after a whole clip.
  if (arrival.error && !(reconnected_ && has_finished())) std::rethrow_exception(arrival.error);
  PacketPointer packet = std::move(arrival.packet);
  ended_ = !packet;
  if (!forgives_damage() && packet) {
    losses_->check(*packet, [this](std::size_t count) { return peek(count); });
  } else if (!forgives_damage()) {
    losses_->check_end(frame_count());
  } else if (!packet) {
    check_live_end();
  }
  if (packet && (live_ || reconnected_) && repeats_.take(*packet)) {
    packet->flags |= AV_PKT_FLAG_DISCARD;
  }
  if (packet && stamps_) {
    packet->pts = AV_NOPTS_VALUE;
    packet->dts = arrival.time.time_since_epoch() / 1us;
  }
  return packet;
}

double Demuxer::fps() const {
  constexpr double kMostFps = 1000;
  for (const AVRational rate : {stream_->avg_frame_rate, stream_->r_frame_rate}) {
    if (rate.num > 0 && rate.den > 0 && av_q2d(rate) <= kMostFps && !stamps_) return av_q2d(rate);
  }
  return 0;
}

std::size_t Demuxer::frame_count() const {
  const double seconds = static_cast<double>(connection_.format().duration) / AV_TIME_BASE;
  const double count = stream_->nb_frames > 0 ? static_cast<double>(stream_->nb_frames)
                                              : std::round(fps() * seconds);
  return count > 0 && count <= kMaxFrames ? static_cast<std::size_t>(count) : 0;
}

double Demuxer::pixel_aspect(AVFrame& frame) const {
  return av_q2d(av_guess_sample_aspect_ratio(&connection_.format(), stream_, &frame));
}

}  // namespace kcf::io::ffmpeg
