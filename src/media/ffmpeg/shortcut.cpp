#include "media/ffmpeg/shortcut.hpp"

#include <algorithm>
#include <span>

namespace kcf::io::ffmpeg {
namespace {

/// More frames than any codec reorders.
constexpr std::size_t kReordered = 32;

/// So many frames from the entry on are all decoded, and so show whether the count holds.
constexpr std::size_t kChecked = 8;

/// What a packet says of its frame.
struct Coded {
  std::int64_t time;
  bool is_shown;  ///< An edit list hides the others.
  bool is_key;
  bool is_entry;          ///< Whether decoding may start here.
  bool is_needed = true;  ///< By later frames.
};

/// The kinds of H.264's and HEVC's NAL units (table 7-1 of each standard).
enum class Unit { slice, entry_slice, sequence_parameters, picture_parameters, splice, other };

Unit h264_unit(int header) {
  switch (header & 31) {
    case 1:
      return Unit::slice;
    case 5:
      return Unit::entry_slice;
    case 7:
      return Unit::sequence_parameters;
    case 8:
      return Unit::picture_parameters;
    case 10:
    case 11:
      return Unit::splice;
    default:
      return Unit::other;
  }
}

Unit hevc_unit(int header) {
  const int type = header >> 1 & 63;
  if (type < 16) return Unit::slice;
  if (type < 19 || type == 36 || type == 37) return Unit::splice;
  if (type < 22) return Unit::entry_slice;
  return type == 33   ? Unit::sequence_parameters
         : type == 34 ? Unit::picture_parameters
                      : Unit::other;
}

/// Describes a stream's packets in turn.
class Inspector {
 public:
  explicit Inspector(const AVCodecParameters& coding)
      : is_h264_(coding.codec_id == AV_CODEC_ID_H264) {
    const AVCodecDescriptor* codec = avcodec_descriptor_get(coding.codec_id);
    if (is_h264_ || coding.codec_id == AV_CODEC_ID_HEVC) {
      const int at = is_h264_ ? 4 : 21;  // in the records avcC and hvcC
      if (coding.extradata_size > at && coding.extradata[0] == 1)
        length_bytes_ = (coding.extradata[at] & 3) + 1;
      knows_codec_ = length_bytes_ > 0;
    } else {
      knows_codec_ = coding.codec_id == AV_CODEC_ID_VP9 || coding.codec_id == AV_CODEC_ID_AV1 ||
                     (codec != nullptr && (codec->props & AV_CODEC_PROP_INTRA_ONLY) != 0);
    }
    // Each field may have a packet of its own.
    knows_codec_ &=
        coding.field_order == AV_FIELD_PROGRESSIVE || coding.field_order == AV_FIELD_UNKNOWN;
  }

  /// Empty unless the packet is exactly one frame, with its time.
  std::optional<Coded> describe(const AVPacket& packet) {
    if (!knows_codec_ || packet.pts == AV_NOPTS_VALUE ||
        av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr) {
      return std::nullopt;
    }
    const bool is_key = (packet.flags & AV_PKT_FLAG_KEY) != 0;
    Coded coded{packet.pts, (packet.flags & AV_PKT_FLAG_DISCARD) == 0, is_key, is_key};
    if (length_bytes_ > 0 &&
        !read_units({packet.data, static_cast<std::size_t>(packet.size)}, coded))
      return std::nullopt;
    return coded;
  }

 private:
  /// Returns whether they are one picture, with no splice at which a decoder would drop others.
  bool read_units(std::span<const std::uint8_t> bytes, Coded& coded) {
    const std::size_t header = is_h264_ ? 1 : 2;
    int pictures = 0;
    bool has_sequence_parameters = false;
    coded.is_needed = !is_h264_;
    while (bytes.size() > length_bytes_) {
      std::size_t length = 0;
      for (const std::uint8_t byte : bytes.first(length_bytes_)) length = length << 8 | byte;
      bytes = bytes.subspan(length_bytes_);
      if (length == 0 || length > bytes.size()) return false;
      const Unit unit = is_h264_ ? h264_unit(bytes[0]) : hevc_unit(bytes[0]);
      if (unit == Unit::splice) return false;
      // A picture's first slice starts with a set bit.
      if (unit <= Unit::entry_slice && length > header && bytes[header] >= 128) ++pictures;
      if (unit == Unit::slice) coded.is_entry = false;
      coded.is_needed |= (bytes[0] & 0x60) != 0;  // H.264's nal_ref_idc
      has_sequence_parameters |= unit == Unit::sequence_parameters;
      has_had_parameters_ |= unit == Unit::sequence_parameters || unit == Unit::picture_parameters;
      bytes = bytes.subspan(length);
    }
    // Those of the container's header may have been replaced.
    coded.is_entry &= has_sequence_parameters || !has_had_parameters_;
    return pictures == 1;
  }

  bool is_h264_;
  bool knows_codec_;
  std::size_t length_bytes_ = 0;  ///< Before each NAL unit; 0 for other codecs.
  bool has_had_parameters_ = false;
};

/// The packets up to well past the `shown` first frames. Empty if one is in doubt.
std::vector<Coded> survey(Demuxer& demuxer, std::size_t shown) {
  Inspector inspector(*demuxer.stream().codecpar);
  std::vector<Coded> packets;
  std::int64_t latest = AV_NOPTS_VALUE;  // which is the least number
  bool is_spliced = false;
  for (std::size_t count = 0; count < shown + kReordered;) {
    const PacketPointer packet = demuxer.read();
    if (!packet) break;
    const std::optional<Coded> coded = inspector.describe(*packet);
    // A decoder gives nothing before the first key frame, nor what that is to be shown after.
    if (!coded || (packets.empty() && !coded->is_key)) return {};
    packets.push_back(*coded);
    // An edit list with several parts splices the stream.
    is_spliced |= count > 0 && coded->is_key && !coded->is_shown;
    if (!coded->is_shown) continue;
    if (is_spliced) return {};
    if (coded->time < packets[0].time || (coded->is_key && coded->time <= latest)) return {};
    latest = std::max(latest, coded->time);
    ++count;
  }
  return packets;
}

}  // namespace

std::optional<Shortcut> find_shortcut(Demuxer& demuxer, std::size_t index) {
  if (!demuxer.has_whole_frames() || index < kChecked) return std::nullopt;
  const std::vector<Coded> packets = survey(demuxer, index + 1);
  std::vector<std::int64_t> times;
  for (const Coded& packet : packets) {
    if (packet.is_shown) times.push_back(packet.time);
  }
  std::ranges::sort(times);
  if (times.size() <= index || std::ranges::adjacent_find(times) != times.end())
    return std::nullopt;

  std::size_t entry = 0;
  for (std::size_t i = 0; i < packets.size(); ++i) {
    const Coded& packet = packets[i];
    if (packet.is_entry && packet.is_shown && packet.time <= times[index - kChecked]) entry = i;
  }
  const std::int64_t start = entry > 0 ? packets[entry].time : times[0];
  const std::int64_t checked = std::ranges::lower_bound(times, start)[kChecked - 1];

  Shortcut shortcut{{}, {times.begin(), times.begin() + static_cast<std::ptrdiff_t>(index)}, {}};
  for (std::size_t i = 0; i < packets.size(); ++i) {
    const Coded& packet = packets[i];
    const bool is_before = packet.is_shown && packet.time < times[index];
    // What follows an entry but is shown before it rests on earlier frames, and none later on it.
    const bool is_spare = packet.time < start || (!packet.is_needed && packet.time > checked);
    shortcut.left_out.push_back(i < entry || (is_before && is_spare));
    if (is_before && !shortcut.left_out.back()) shortcut.decoded.push_back(packet.time);
  }
  std::ranges::sort(shortcut.decoded);
  return shortcut;
}

}  // namespace kcf::io::ffmpeg
