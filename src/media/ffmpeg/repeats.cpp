#include "media/ffmpeg/repeats.hpp"

extern "C" {
#include <libavutil/adler32.h>
}

#include <algorithm>

namespace kcf::io::ffmpeg {

void Repeats::restart(bool from_further_back) {
  searching_ = !key_frames_.empty();
  from_further_back_ = from_further_back;
  resumes_ = from_the_start_ = false;
  place_ = count_;
}

void Repeats::clear() { *this = {}; }

bool Repeats::take(const AVPacket& packet) {
  constexpr std::size_t kMostKeyFrames = 4096;
  const bool is_key = (packet.flags & AV_PKT_FLAG_KEY) != 0;
  const KeyFrame key{is_key ? av_adler32_update(1, packet.data, packet.size) : 0, packet.pts,
                     count_};
  if (searching_) {
    const auto known = std::ranges::find_if(key_frames_, [&](const KeyFrame& one) {
      return one.checksum == key.checksum && one.time == key.time;
    });
    // Nothing before a key frame can be decoded.
    if (!is_key || (known == key_frames_.end() && from_further_back_)) return true;
    searching_ = false;
    resumes_ = known != key_frames_.end();
    from_the_start_ = known == key_frames_.begin();
    if (resumes_) place_ = known->place;
  }
  if (place_++ < count_) return true;
  count_ = place_;
  from_the_start_ = false;
  if (is_key) key_frames_.push_back(key);
  if (key_frames_.size() > kMostKeyFrames) key_frames_.erase(key_frames_.begin() + 1);
  return false;
}

}  // namespace kcf::io::ffmpeg
