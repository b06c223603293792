#include "media/ffmpeg/losses.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/numbers.hpp"
#include "media/video/playlist.hpp"

namespace kcf::io::ffmpeg {
namespace {

/// So many packets may lie between the one that is marked for a jump and the jump.
constexpr std::int64_t kParserDelay = 2;

constexpr const char* kJoined = "another video is joined to it; split the file, or encode it anew";

}  // namespace

Losses::Losses(const Connection& connection, AVStream& stream, const Declared& declared)
    : connection_(connection),
      stream_(stream),
      indexed_packets_(declared.packets),
      codec_(declared.codec != AV_CODEC_ID_NONE ? declared.codec : stream.codecpar->codec_id) {
  const AVFormatContext& format = connection.format();
  const bool is_mp4 = std::string_view(format.iformat->name).starts_with("mov,");
  const bool is_local = std::string_view(format.url).starts_with("file:");
  if (is_local && format.pb != nullptr && (format.pb->seekable & AVIO_SEEKABLE_NORMAL) != 0) {
    const std::int64_t resume = avio_tell(format.pb);
    if (is_mp4) {
      Boxes boxes(format.pb);
      breaks_ = std::move(boxes.breaks);
      second_header_ = boxes.second_header;
      has_second_file_ = second_header_ && !boxes.fragment;
    }
    if (connection.has_container("ogg")) ogg_break_ = first_ogg_break(format.pb);
    if (connection.has_container("concat") || connection.has_container("hls"))
      survey_listed_parts();
    const double size = claimed_size();
    is_short_ = static_cast<double>(avio_size(format.pb)) < size;
    if (connection.has_container("asf")) has_second_file_ = !is_short_ && has_asf_header_at(size);
    avio_seek(format.pb, resume, SEEK_SET);
  }
  if (stream.r_frame_rate.num > 0) steps_.fill(av_q2d(av_inv_q(stream.r_frame_rate)));
}

// FFmpeg goes on to the next part from wherever an MP4 is cut, and whatever its number.
void Losses::survey_listed_parts() {
  for_each_part(connection_.format().url + std::strlen("file:"), [&](const auto& part) {
    AVIOContext* io = nullptr;
    if (!is_file(part) || avio_open(&io, file_address(part).c_str(), AVIO_FLAG_READ) < 0) return;
    const IoPointer file(io);
    const Boxes boxes(io);
    lists_a_cut_part_ |= boxes.is_cut && connection_.has_container("concat");
    fragments_.add(boxes);
  });
}

/// Of FLV and ASF, whose demuxers do not compare it. 0 for others.
double Losses::claimed_size() const {
  const AVFormatContext& format = connection_.format();
  if (connection_.has_container("flv")) {
    const AVDictionaryEntry* size = av_dict_get(format.metadata, "filesize", nullptr, 0);
    return size != nullptr ? to_number(size->value).value_or(0) : 0;
  }
  constexpr int kFirstObject = 30;
  constexpr unsigned kFileProperties = 0x8CABDCA1;  // the start of that object's GUID
  constexpr int kToSize = 36;
  if (!connection_.has_container("asf") || avio_seek(format.pb, kFirstObject, SEEK_SET) < 0 ||
      avio_rl32(format.pb) != kFileProperties) {
    return 0;
  }
  avio_skip(format.pb, kToSize);
  return static_cast<double>(avio_rl64(format.pb));
}

bool Losses::has_asf_header_at(double position) const {
  constexpr unsigned kHeader = 0x75B22630;  // the start of that object's GUID
  AVIOContext* io = connection_.format().pb;
  return position > 0 && avio_seek(io, static_cast<std::int64_t>(position), SEEK_SET) >= 0 &&
         avio_rl32(io) == kHeader;
}

/// At a place that is not known.
bool Losses::lacks_bytes() const {
  const Connection::Signs& signs = connection_.signs();
  const bool has_parts = connection_.is_in_segments() || connection_.has_container("concat");
  return is_short_ || lists_a_cut_part_ || signs.has_cut_part ||
         (has_parts && !signs.breaks.empty());
}

// Where a transport stream's tables name another codec, FFmpeg 8 gives the stream that one. A
// decoder may pass over the other's packets without a word.
bool Losses::has_changed_codec() const {
  // The tables may say MPEG-2 for both.
  const auto family = [](AVCodecID codec) {
    return codec == AV_CODEC_ID_MPEG1VIDEO ? AV_CODEC_ID_MPEG2VIDEO : codec;
  };
  return family(stream_.codecpar->codec_id) != family(codec_) &&
         (connection_.has_container("mpegts") || connection_.has_container("hls"));
}

void Losses::note(const AVPacket& packet) {
  const AVStream& stream = *connection_.format().streams[packet.stream_index];
  if (stream.codecpar->codec_type != AVMEDIA_TYPE_VIDEO || packet.pos < 0) return;
  Extent& extent = extents_.try_emplace(stream.index, Extent{packet.pos, 0}).first->second;
  extent.last = std::max(extent.last, packet.pos);
  if (!second_codec_ && has_changed_codec()) second_codec_ = packet.pos;
}

void Losses::check(const AVPacket& packet, const Peek& peek) {
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0) {
    // Transport streams may be joined end to end. Their counters jump there as they do at a loss,
    // but a key frame follows, and no time is missing.
    const bool may_be_joined =
        connection_.has_container("mpegts") || connection_.has_container("hls");
    const auto is_key = [](const AVPacket* next) {
      return next != nullptr && (next->flags & AV_PKT_FLAG_KEY) != 0;
    };
    if (!may_be_joined || (!is_key(peek(1)) && !is_key(peek(kParserDelay)))) fail(kDamagedFile);
    if (!connection_.signs().has_restarted) last_corrupt_ = packets_;
  }
  // Of a second file's fragments, FFmpeg hides frames whose times have been.
  const bool is_hidden = (packet.flags & AV_PKT_FLAG_DISCARD) != 0;
  if (is_hidden && second_header_ && packet.pos > *second_header_) fail(kJoined);
  if (second_codec_ && packet.pos >= *second_codec_) fail(kJoined);
  const std::optional<std::int64_t>& error = connection_.signs().first_error;
  if (error && packet.pos >= *error) fail(kDamagedFile);
  if (ogg_break_ && packet.pos >= *ogg_break_) fail(kDamagedFile);
  // The AVI demuxer steps over what is no chunk, and numbers the frames that it finds.
  if (connection_.has_container("avi") && packets_ + 1 < indexed_packets_ &&
      packet.pos >= avformat_index_get_entry(&stream_, static_cast<int>(packets_ + 1))->pos) {
    fail(kDamagedFile);
  }
  check_time(packet, peek);
  ++packets_;
  last_position_ = std::max(last_position_, packet.pos);
}

// A video may pause. Time that is missing where the container is broken was frames.
void Losses::check_time(const AVPacket& packet, const Peek& peek) {
  const std::int64_t before = std::exchange(last_time_, packet.dts);
  if (first_time_ == AV_NOPTS_VALUE) first_time_ = packet.dts;
  if (before == AV_NOPTS_VALUE || packet.dts <= before) return;
  const double step =
      (static_cast<double>(packet.dts) - static_cast<double>(before)) * av_q2d(stream_.time_base);
  const double usual = std::ranges::max(steps_);
  if (usual > 0 && step > 1.5 * usual && is_broken_at(packet, step - usual, peek)) {
    fail(rounded(step - usual, 2), " s of the file are missing here; --ignore-damage reads on");
  }
  steps_[packets_ % steps_.size()] = step;
}

bool Losses::omits_a_part(const AVPacket& packet, double pause) {
  if (connection_.has_container("hls") && connection_.input().kind == VideoInput::Kind::url) {
    fragments_.add_served(connection_);
  }
  const double time = static_cast<double>(packet.pts) * av_q2d(stream_.time_base);
  return fragments_.has_skipped() || names_skip_at(connection_, time, pause);
}

// A stream's own counter misses one gap in 16. Those of the tables, which come every few frames,
// then still show it.
bool Losses::is_broken_at(const AVPacket& packet, double pause, const Peek& peek) {
  constexpr std::size_t kPacketsBetweenTables = 30;
  if (last_corrupt_ >= 0 && packets_ - last_corrupt_ <= kParserDelay) return true;
  if ((packet.flags & AV_PKT_FLAG_KEY) != 0 && omits_a_part(packet, pause)) return true;
  const auto lies_before = [&](const std::set<std::int64_t>& breaks, const AVPacket& end) {
    const auto next = breaks.upper_bound(last_position_);
    return next != breaks.end() && *next <= end.pos;
  };
  const AVPacket* later = peek(kPacketsBetweenTables);
  return lacks_bytes() || lies_before(breaks_, packet) ||
         lies_before(connection_.signs().breaks, later != nullptr ? *later : packet);
}

void Losses::check_end(std::size_t frames) const {
  const std::string& lost_part = connection_.signs().lost_part;
  if (!lost_part.empty()) fail(lost_part, "; --ignore-damage reads on");
  if (has_another_part() || has_changed_codec()) fail(kJoined);
  if (is_cut(frames)) fail(kDamagedFile);
}

bool Losses::has_another_part() const {
  const auto own = extents_.find(stream_.index);
  if (own == extents_.end()) return has_second_file_;
  return has_second_file_ || std::ranges::any_of(extents_, [&](const auto& entry) {
           const auto& [first, last] = entry.second;
           return first < last && (first > own->second.last || last < own->second.first);
         });
}

// The length that a header claims proves nothing by itself, as many are wrong.
bool Losses::is_cut(std::size_t frames) const {
  const AVFormatContext& format = connection_.format();
  const Connection::Signs& signs = connection_.signs();
  if (signs.first_error || packets_ < indexed_packets_) return true;
  if (signs.has_cut_part || lists_a_cut_part_ || ogg_break_) return true;
  const double step = std::ranges::max(steps_);
  const double span = (static_cast<double>(last_time_) - static_cast<double>(first_time_)) *
                      av_q2d(stream_.time_base);
  const double claimed = static_cast<double>(format.duration) / AV_TIME_BASE;
  if (connection_.has_container("hls") && step > 0 && span + 2.5 * step < claimed &&
      seconds_that_the_last_part_lacks(connection_) > 1.5 * step) {
    return true;
  }
  if (is_short_ || (connection_.has_container("hls") && signs.ends_in_a_packet) ||
      (connection_.has_container("dash") && lacks_bytes())) {
    return span + 4 * step < claimed;
  }
  if (signs.in_chunks && !signs.had_last_chunk && !connection_.is_in_segments()) {
    return indexed_packets_ == 0;
  }
  // The FLV demuxer takes a second file's header for a tag, and may skip past the end.
  if (connection_.has_container("flv") && avio_size(format.pb) > 0) {
    return avio_tell(format.pb) > avio_size(format.pb);
  }
  if (connection_.has_container("mpegts")) {
    // It is whole packets of one of three sizes, though a recording may start within one.
    const std::int64_t size = avio_size(format.pb);
    return size > 0 && std::ranges::none_of(std::array{188, 192, 204}, [&](int bytes) {
             return size % bytes == 0 || (size - last_position_) % bytes == 0;
           });
  }
  // An AVI file's index is at its end. Its duration is lowered where bytes are missing.
  return connection_.has_container("avi") && indexed_packets_ == 0 &&
         stream_.duration < stream_.nb_frames && std::cmp_less(packets_, frames);
}

}  // namespace kcf::io::ffmpeg
