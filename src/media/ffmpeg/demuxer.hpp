#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

#include "media/ffmpeg/handles.hpp"
#include "media/video/codecs.hpp"

namespace kcf::io::ffmpeg {

/// Takes the packets of the video stream out of an input, and notices those that are missing.
class Demuxer {
 public:
  /// `input` must outlive it.
  explicit Demuxer(const VideoInput& input);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  /// Null at the end.
  /// @throws DataError where the input is damaged or cut, or has stalled.
  PacketPointer read();

  const AVStream& stream() const { return *stream_; }
  bool is_live() const { return live_; }
  bool forgives_damage() const { return live_ || input_.ignore_damage; }
  double fps() const;
  std::size_t frame_count() const;

 private:
  using Clock = std::chrono::steady_clock;

  static int should_stop(void* demuxer);
  void note_error(void* context);
  void open();
  void choose_stream();
  void check_call(int code) const;
  PacketPointer next_packet();
  bool has_container(const char* name) const;
  bool ends_a_joined_part();
  bool is_past_a_gap(const AVPacket& packet) const;
  bool is_cut() const;

  const VideoInput& input_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::unique_ptr<AVFormatContext, Freeing<avformat_close_input>> context_;
  AVStream* stream_ = nullptr;
  bool live_ = false;
  std::deque<PacketPointer> ahead_;
  std::int64_t packets_ = 0;
  std::int64_t last_position_ = 0;
  int indexed_packets_ = 0;                    // in the index that came with the file
  std::optional<std::int64_t> first_problem_;  // where in the file the demuxer logged an error
};

}  // namespace kcf::io::ffmpeg
