#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "media/ffmpeg/demuxer.hpp"

namespace kcf::io::ffmpeg {

/// The frames of a file, or of one connection to a live source.
class Decoding {
 public:
  /// As for `Demuxer`.
  Decoding(const VideoInput& input, Repeats& repeats, bool reconnected);

  const Demuxer& demuxer() const { return demuxer_; }

  /// Why the input's GPU was not tried; empty if it was, or if there is none.
  const std::string& gpu_obstacle() const { return gpu_obstacle_; }

  /// Null at the end. A frame may be in device memory.
  /// @throws DataError in place of the first frame that a fault has cost.
  FramePointer read();

  /// The time of the last frame that `read` gave, in the stream's time base.
  std::int64_t last_shown() const { return last_shown_; }

  /// Before the first `read`: which of the first packets the decoder is not to get.
  void leave_out(std::vector<bool> packets) { left_out_ = std::move(packets); }

 private:
  void open_decoder(bool strict);
  int receive(AVFrame& frame);
  int send_packet();
  bool counts_frames() const;
  int send_new(const AVPacket* packet);
  void check_decoded(int code);
  bool is_next(const AVFrame& frame) const;

  Demuxer demuxer_;
  int threads_;
  std::string gpu_obstacle_;
  std::shared_ptr<const GpuStream> gpu_;
  CodecPointer decoder_;
  std::optional<std::string> fault_;
  std::optional<bool> starts_with_key_;
  bool had_key_ = false;
  bool had_idr_ = false;
  std::vector<bool> left_out_;
  std::size_t packets_ = 0;  // that the demuxer has been asked for
  std::size_t frames_ = 0;
  std::int64_t last_decoded_ = AV_NOPTS_VALUE;  // in the stream's time base
  std::int64_t last_shown_ = AV_NOPTS_VALUE;

  // The packets so far, while there may still be a second try, and that try's progress.
  bool may_retry_;
  std::vector<PacketPointer> first_packets_;
  std::size_t sent_ = 0;
  std::size_t frames_to_repeat_ = 0;
};

}  // namespace kcf::io::ffmpeg
