#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "media/ffmpeg/connection.hpp"

// What containers say of their own wholeness, and FFmpeg does not look at.

namespace kcf::io::ffmpeg {

/// What an MP4's outermost boxes show. FFmpeg skips a second file's header, and the numbers of
/// fragments.
struct Boxes {
  explicit Boxes(AVIOContext* io);

  int headers = 0;
  std::optional<std::int64_t> second_header;
  unsigned first_fragment = 0;
  std::optional<unsigned> fragment;  ///< The number of the last.
  std::set<std::int64_t> breaks;     ///< Where those jump.
  bool is_cut = false;
};

/// Follows the numbers of MP4 fragments from each part of a playlist to the next.
class Fragments {
 public:
  void add(const Boxes& part);

  /// The parts that a server has sent since the last call. It is asked for them again.
  void add_served(const Connection& playlist);

  bool has_skipped() const { return has_skipped_; }

 private:
  std::optional<unsigned> last_;
  std::size_t served_ = 0;
  bool has_skipped_ = false;
};

/// Where an Ogg file first lacks a page, which is at its end if a stream has no last one.
std::optional<std::int64_t> first_ogg_break(AVIOContext* io);

/// Whether the frame at `time`, after a `pause`, starts a segment whose name skips about as many
/// segments as would fill that pause. Both are in seconds. Names that are times skip far more.
bool names_skip_at(const Connection& playlist, double time, double pause);

/// By how much the last segment of an HLS playlist that has been read is shorter than it is listed,
/// in all its streams. 0 if either length is not known exactly.
double seconds_that_the_last_part_lacks(const Connection& playlist);

}  // namespace kcf::io::ffmpeg
