#pragma once

#include <chrono>
#include <exception>
#include <filesystem>
#include <optional>

#include "files/file.hpp"
#include "media/ffmpeg/handles.hpp"

namespace kcf::io::ffmpeg {

/// Puts packets into a file. Calls throw `DataError`.
class Muxer {
 public:
  enum class Layout {
    /// It replaces an earlier file with its first packet, and from then on plays whatever happens
    /// to the program or the disk. An MP4 is in fragments.
    growing,

    /// It replaces an earlier file when it is closed. An MP4 has its index first.
    whole
  };

  struct Track {
    const AVCodecParameters& coding;
    AVRational time_base;  ///< Of the packets.
    AVRational rate;
  };

  Muxer(const std::filesystem::path& path, const AVOutputFormat& container, const Track& track,
        Layout layout);
  Muxer(const Muxer&) = delete;
  Muxer& operator=(const Muxer&) = delete;

  bool is_in_fragments() const { return in_fragments_; }

  /// A packet that has no later tick than the one before gets the next.
  void write(PacketPointer packet);
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  static void free_context(AVFormatContext** context) { avformat_free_context(*context); }
  static int open_part(AVFormatContext* context, AVIOContext** io, const char* url, int flags,
                       AVDictionary** options);
  void open_file(const std::filesystem::path& path);
  void store(std::int64_t end);
  void check_call(int code);

  Layout layout_;
  AVRational time_base_;
  AVRational rate_;
  bool in_fragments_ = false;
  std::optional<Draft> draft_;  // unless the container opens files itself
  OwnIo io_;
  std::unique_ptr<AVFormatContext, Freeing<free_context>> context_;
  AVStream* stream_ = nullptr;
  std::exception_ptr failure_;
  PacketPointer held_;  // until the next gives its duration
  Clock::time_point kept_at_;
  int unkept_ = 0;
};

}  // namespace kcf::io::ffmpeg
