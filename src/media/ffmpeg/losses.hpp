#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>

#include "media/ffmpeg/connection.hpp"
#include "media/ffmpeg/surveys.hpp"

namespace kcf::io::ffmpeg {

constexpr const char* kDamagedFile = "the file is damaged or cut short";

/// Notices what is missing from a file's video stream, so that no frame gets another's number.
/// Its checks throw `DataError`.
class Losses {
 public:
  /// What a container says of a stream before any of its packets is read.
  struct Declared {
    int packets = 0;  ///< In the index.
    AVCodecID codec = AV_CODEC_ID_NONE;
  };

  Losses(const Connection& connection, AVStream& stream, const Declared& declared);

  /// For each packet as it is read, of any stream.
  void note(const AVPacket& packet);

  /// The last of the next so many packets of the stream; null if there is none.
  using Peek = std::function<const AVPacket*(std::size_t count)>;

  /// For each of the stream's in turn.
  void check(const AVPacket& packet, const Peek& peek);

  /// `frames` is the number that the container claims.
  void check_end(std::size_t frames) const;

 private:
  /// The bytes in which a stream's packets start.
  struct Extent {
    std::int64_t first;
    std::int64_t last;
  };

  void survey_listed_parts();
  double claimed_size() const;
  bool has_asf_header_at(double position) const;
  bool lacks_bytes() const;
  void check_time(const AVPacket& packet, const Peek& peek);
  bool omits_a_part(const AVPacket& packet, double pause);
  bool is_broken_at(const AVPacket& packet, double pause, const Peek& peek);
  bool is_cut(std::size_t frames) const;
  bool has_another_part() const;
  bool has_changed_codec() const;

  const Connection& connection_;
  AVStream& stream_;
  int indexed_packets_;
  AVCodecID codec_;
  std::int64_t packets_ = 0;
  std::int64_t last_position_ = 0;
  std::int64_t last_corrupt_ = -1;  // by its number
  std::int64_t first_time_ = AV_NOPTS_VALUE;
  std::int64_t last_time_ = AV_NOPTS_VALUE;
  std::array<double, 4> steps_{};              // in seconds, between the last few packets
  std::map<int, Extent> extents_;              // of the video streams
  std::set<std::int64_t> breaks_;              // among an MP4's fragments
  std::optional<std::int64_t> second_header_;  // of an MP4
  std::optional<std::int64_t> ogg_break_;
  std::optional<std::int64_t> second_codec_;  // where it starts
  Fragments fragments_;
  bool has_second_file_ = false;
  bool lists_a_cut_part_ = false;
  bool is_short_ = false;  // of the size that its header gives
};

}  // namespace kcf::io::ffmpeg
