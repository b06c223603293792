#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <optional>

#include "media/ffmpeg/connection.hpp"
#include "media/ffmpeg/losses.hpp"
#include "media/ffmpeg/repeats.hpp"

namespace kcf::io::ffmpeg {

/// Takes the packets of the video stream out of an input, and tells a file from a live source.
class Demuxer {
 public:
  /// `input` and `repeats`, which all connections to it share, must outlive it.
  Demuxer(const VideoInput& input, Repeats& repeats, bool reconnected);

  /// Null at the end. A packet that has come before is marked to be decoded but not shown.
  /// @throws DataError where the input is damaged or cut, or has stalled.
  PacketPointer read();

  const AVStream& stream() const { return *stream_; }

  /// That of the packets. Those of a live source without timestamps get the time of their arrival.
  AVRational time_base() const {
    return stamps_ ? AVRational{1, AV_TIME_BASE} : stream_->time_base;
  }

  bool has_container(std::string_view name) const { return connection_.has_container(name); }
  bool is_live() const { return live_; }
  bool forgives_damage() const { return live_ || reconnected_ || input_.ignore_damage; }

  /// Whether it has come to an end after which there is nothing to connect to.
  bool has_finished() const;

  /// Whether a new connection could send the same frames: it is a playlist, or faster than a
  /// camera.
  bool may_repeat() const;

  /// Whether its container stores packets one by one with their times, as MP4 and Matroska do.
  bool has_whole_frames() const {
    return connection_.has_container("mov,mp4,m4a,3gp,3g2,mj2") ||
           connection_.has_container("matroska,webm");
  }

  double fps() const;
  std::size_t frame_count() const;

  /// 0 if it is not known.
  double pixel_aspect(AVFrame& frame) const;

 private:
  using Clock = Connection::Clock;
  using Seconds = std::chrono::duration<double>;

  struct Arrival {
    PacketPointer packet;  ///< Null for the end,
    Clock::time_point time;
    std::exception_ptr error{};  ///< or for this.
  };

  void choose_stream();
  bool is_a_download();
  void check_live_end();
  PacketPointer next_packet();
  void read_ahead();
  const AVPacket* peek(std::size_t count);
  Seconds played() const;

  const VideoInput& input_;
  Repeats& repeats_;
  bool reconnected_;
  Connection connection_;
  AVStream* stream_ = nullptr;
  std::optional<Losses> losses_;
  bool live_ = false;
  bool stamps_ = false;
  bool ended_ = false;
  bool is_cut_again_ = false;  // where it was on the connection before
  std::deque<Arrival> ahead_;
  std::int64_t packets_ = 0;  // that have arrived,
  Seconds waited_{};          // and how long they took
};

}  // namespace kcf::io::ffmpeg
