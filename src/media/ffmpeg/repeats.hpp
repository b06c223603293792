#pragma once

#include <cstdint>
#include <deque>

#include "media/ffmpeg/handles.hpp"

namespace kcf::io::ffmpeg {

/// Tells the packets that a live source sends again on a new connection: the segments that a
/// playlist still lists, or all of a clip.
class Repeats {
 public:
  /// A new connection starts. With `from_further_back`, it may start before all that has come.
  void restart(bool from_further_back);

  /// Forgets what has come, so that the next connection is new whatever it sends.
  void clear();

  /// For each packet in turn. Whether it has come before.
  bool take(const AVPacket& packet);

  /// Whether this connection has started within what had come.
  bool resumes() const { return resumes_; }

  /// Whether it has sent all of that once more, and nothing else.
  bool was_a_replay() const { return from_the_start_ && place_ == count_; }

 private:
  struct KeyFrame {
    std::uint32_t checksum;
    std::int64_t time;
    std::int64_t place;
  };

  std::deque<KeyFrame> key_frames_;  // the first, and the latest
  std::int64_t count_ = 0;           // of the packets that were new
  std::int64_t place_ = 0;           // of the next one
  bool searching_ = false;
  bool from_further_back_ = false;
  bool resumes_ = false;
  bool from_the_start_ = false;
};

}  // namespace kcf::io::ffmpeg
