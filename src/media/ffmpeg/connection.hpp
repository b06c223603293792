#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <exception>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "files/file.hpp"
#include "media/ffmpeg/handles.hpp"
#include "media/ffmpeg/tls_relay.hpp"
#include "media/video/codecs.hpp"

namespace kcf::io::ffmpeg {

/// An open input. It checks certificates, ends waits, and notes what FFmpeg passes over.
class Connection {
 public:
  using Clock = std::chrono::steady_clock;

  /// Positions are in the input's bytes.
  struct Signs {
    std::optional<std::int64_t> first_error;  ///< That the demuxer has logged.
    std::set<std::int64_t> breaks;            ///< Where a count of packets or of parts has jumped.
    bool has_restarted = false;     ///< Those of the tables went to 0, as in a new recording.
    std::string lost_part;          ///< The first that a playlist lacks, and why.
    bool has_cut_part = false;      ///< As the demuxer of that part has logged.
    bool ends_in_a_packet = false;  ///< The latest part that is a transport stream does.
    bool lost_playlist = false;     ///< A live one could not be read again.
    std::string playlist;           ///< The URL of the latest that was opened.
    std::size_t playlists = 0;
    std::deque<std::string> latest_parts;  ///< The URLs of a few.
    std::size_t parts = 0;
    bool in_chunks = false;       ///< HTTP's, which have no length,
    bool had_last_chunk = false;  ///< but an end.
  };

  /// `input` must outlive it.
  explicit Connection(const VideoInput& input);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  const VideoInput& input() const { return input_; }
  AVFormatContext& format() const { return *context_; }
  const Signs& signs() const { return signs_; }
  bool has_container(std::string_view name) const { return context_->iformat->name == name; }
  bool is_in_segments() const { return has_container("hls") || has_container("dash"); }

  /// How long a camera or a server may be silent from now on.
  void allow(Clock::duration silence);

  /// These return FFmpeg's code.
  /// @throws DataError if the input is silent for too long, or cannot be trusted.
  int probe();
  int read(AVPacket& packet);

  /// A playlist or a part that has been opened before. Null if it cannot be any more.
  IoPointer open_again(const std::string& url) const;

 private:
  static int should_stop(void* connection);
  static int open_part(AVFormatContext* context, AVIOContext** io, const char* url, int flags,
                       AVDictionary** options);
  static int close_part(AVFormatContext* context, AVIOContext* io);
  static int read_pipe(void* connection, std::uint8_t* bytes, int size);

  template <typename Call>
  int listening(const Call& call);
  void hear(const LogLine& line);
  int open();
  void ask_for_trust(const char* url, AVDictionary** options) const;
  int open_trusted(const AVFormatContext& context, AVIOContext** io, const char* url, int flags,
                   AVDictionary** options) const;
  void note_part(std::string_view url);
  bool needs_every_part(const AVFormatContext& context) const;

  const VideoInput& input_;
  Clock::time_point deadline_ = Clock::time_point::max();
  Signs signs_;
  const char* distrust_ = nullptr;
  mutable bool bars_tls_ = false;  // for the URL that is being opened
  std::exception_ptr refusal_;
  std::string part_;  // that was opened last
  Descriptor pipe_;
  OwnIo pipe_io_;
  TlsRelay relay_{{should_stop, this}};
  InputPointer context_;
};

}  // namespace kcf::io::ffmpeg
