#include "media/ffmpeg/surveys.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "files/limits.hpp"
#include "media/images/frame_list.hpp"
#include "media/video/playlist.hpp"

namespace kcf::io::ffmpeg {
namespace {

/// Empty if it cannot be read.
std::string text_at(const Connection& connection, const std::string& url) {
  const Quiet quiet;
  const IoPointer io = connection.open_again(url);
  if (!io) return {};
  std::string content;
  std::array<unsigned char, 1 << 14> bytes{};
  for (int count = 0; (count = avio_read(io.get(), bytes.data(), bytes.size())) > 0;) {
    if (content.size() > kMaxTextBytes) return {};
    content.append(bytes.begin(), bytes.begin() + count);
  }
  return content;
}

VideoInput part_of(const Connection& playlist, const std::string& url) {
  VideoInput part = playlist.input();
  part.is_pipe = false;
  part.address = url.starts_with("file:") ? url.substr(url.find(':') + 1) : url;
  return part;
}

/// The time of its first frame; NaN if it has none, or cannot be read by itself.
double start_of(const VideoInput& part) try {
  Connection connection(part);
  for (const PacketPointer packet = new_packet(); connection.read(*packet) >= 0;
       av_packet_unref(packet.get())) {
    const AVStream& stream = *connection.format().streams[packet->stream_index];
    if (stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && packet->pts != AV_NOPTS_VALUE) {
      return static_cast<double>(packet->pts) * av_q2d(stream.time_base);
    }
  }
  return NAN;
} catch (const DataError&) {
  return NAN;
}

std::string_view without_query(std::string_view url) {
  return url.starts_with("file:") ? url : url.substr(0, url.find('?'));
}

std::size_t number_of(std::string_view url) {
  url = without_query(url);
  return frame_number(url.substr(url.rfind('/') + 1)).value_or(0);
}

/// From its first packet to the end of its last, or `enough` if it has that many.
/// @throws DataError if it cannot be read by itself.
double seconds_in(const VideoInput& part, double enough) {
  Connection connection(part);
  check(connection.probe());
  double first = HUGE_VAL;
  double last = -HUGE_VAL;
  int code = 0;
  for (const PacketPointer packet = new_packet();
       last - first < enough && (code = connection.read(*packet)) >= 0;
       av_packet_unref(packet.get())) {
    if (packet->pts == AV_NOPTS_VALUE) continue;
    const double unit = av_q2d(connection.format().streams[packet->stream_index]->time_base);
    const double start = static_cast<double>(packet->pts) * unit;
    first = std::min(first, start);
    last = std::max(last, start + static_cast<double>(packet->duration) * unit);
  }
  if (code != AVERROR_EOF) check(code);
  return first <= last ? std::min(last - first, enough) : enough;
}

}  // namespace

Boxes::Boxes(AVIOContext* io) {
  constexpr std::int64_t kBoxHeader = 8;
  constexpr int kToFragmentNumber = 12;
  const std::int64_t end = avio_size(io);
  for (std::int64_t at = 0; end - at >= kBoxHeader && avio_seek(io, at, SEEK_SET) == at;) {
    std::int64_t size = avio_rb32(io);
    const unsigned type = avio_rb32(io);
    if (size == 1) size = static_cast<std::int64_t>(avio_rb64(io));
    is_cut = headers > 0 && size > end - at && type == MKBETAG('m', 'd', 'a', 't');
    if (size < kBoxHeader || size > end - at) break;
    if (type == MKBETAG('f', 't', 'y', 'p') && ++headers == 2) second_header = at;
    if (type == MKBETAG('m', 'o', 'o', 'f')) {
      avio_skip(io, kToFragmentNumber);
      const unsigned number = avio_rb32(io);
      if (fragment && number != *fragment + 1) breaks.insert(at);
      if (!fragment) first_fragment = number;
      fragment = number;
    }
    at += size;
  }
}

void Fragments::add(const Boxes& part) {
  has_skipped_ |= part.headers == 0 && last_ && part.first_fragment > *last_ + 1;
  last_ = part.fragment;
}

void Fragments::add_served(const Connection& playlist) {
  const Connection::Signs& signs = playlist.signs();
  if (signs.playlists > 2) return;  // as the parts of several renditions then take turns
  const std::size_t kept = signs.latest_parts.size();
  const std::size_t fresh = signs.parts - std::exchange(served_, signs.parts);
  if (fresh > kept) last_.reset();
  const Quiet quiet;
  for (std::size_t i = kept - std::min(fresh, kept); i < kept; ++i) {
    const std::string& url = signs.latest_parts[i];
    const bool may_be_mp4 = !url.substr(0, url.find('?')).ends_with(".ts");
    if (const IoPointer io = may_be_mp4 ? playlist.open_again(url) : nullptr) {
      add(Boxes(io.get()));
    } else {
      last_.reset();
    }
  }
}

// RFC 3533, section 6. A recording of a broadcast has its headers, and then starts at any page.
std::optional<std::int64_t> first_ogg_break(AVIOContext* io) {
  constexpr unsigned kLastPage = 4;
  std::map<unsigned, std::optional<unsigned>> due;  // the next page of each stream that goes on
  const std::int64_t end = avio_size(io);
  std::int64_t at = 0;
  while (avio_seek(io, at, SEEK_SET) == at && avio_rb32(io) == MKBETAG('O', 'g', 'g', 'S')) {
    const unsigned flags = avio_rb16(io);
    const auto granule = static_cast<std::int64_t>(avio_rl64(io));
    const unsigned stream = avio_rl32(io);
    const unsigned number = avio_rl32(io);
    avio_rl32(io);  // the checksum
    std::int64_t size = 0;
    for (int lacings = avio_r8(io); lacings > 0; --lacings) size += avio_r8(io);
    std::optional<unsigned>& next = due[stream];
    if (avio_feof(io) != 0 || size > end - avio_tell(io) || (next && number != *next)) return at;
    if (next || granule > 0) next = number + 1;
    if ((flags & kLastPage) != 0) due.erase(stream);
    at = avio_tell(io) + size;
  }
  return due.empty() ? std::nullopt : std::optional(at);
}

bool names_skip_at(const Connection& playlist, double time, double pause) try {
  constexpr double kSameTime = 0.001;
  const std::deque<std::string>& parts = playlist.signs().latest_parts;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    const std::string series = without_frame_number(without_query(*part));
    const auto before = std::find_if(std::next(part), parts.rend(), [&](const std::string& url) {
      return without_frame_number(without_query(url)) == series;
    });
    if (before == parts.rend() || number_of(*part) <= number_of(*before) + 1) continue;
    const double offset = start_of(part_of(playlist, *part)) - time;
    if (offset < -kSameTime) return false;
    if (!(offset < kSameTime)) continue;
    const double too_long =
        2 * pause / static_cast<double>(number_of(*part) - number_of(*before) - 1);
    return seconds_in(part_of(playlist, *before), too_long) < too_long &&
           seconds_in(part_of(playlist, *part), too_long) < too_long;
  }
  return false;
} catch (const DataError&) {
  return false;
}

double seconds_that_the_last_part_lacks(const Connection& playlist) {
  if (playlist.signs().latest_parts.empty()) return 0;
  const VideoInput part = part_of(playlist, playlist.signs().latest_parts.back());
  try {
    const std::optional<double> listed =
        seconds_of_last_segment(text_at(playlist, playlist.signs().playlist), part.address);
    return listed ? *listed - seconds_in(part, *listed) : 0;
  } catch (const DataError&) {
    return 0;  // as for a segment that needs the playlist's header or key
  }
}

}  // namespace kcf::io::ffmpeg
