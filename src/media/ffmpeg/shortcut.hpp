#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "media/ffmpeg/demuxer.hpp"

namespace kcf::io::ffmpeg {

/// A way to one of a file's frames that decodes only what that frame and the later ones need.
/// Times are in the stream's time base, and rise.
struct Shortcut {
  std::vector<bool> left_out;         ///< For each of the first packets.
  std::vector<std::int64_t> times;    ///< Of all frames before that one,
  std::vector<std::int64_t> decoded;  ///< and of those that the decoder must still give.
};

/// Counts frames by the packets of a new `demuxer`. Empty unless each is sure to be one frame, and
/// the file has the frame `index`, from 0.
/// @throws DataError as the demuxer does.
std::optional<Shortcut> find_shortcut(Demuxer& demuxer, std::size_t index);

}  // namespace kcf::io::ffmpeg
