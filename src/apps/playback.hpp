#pragma once

#include <memory>
#include <optional>
#include <string>

#include "apps/command_line.hpp"
#include "datasets/output_guard.hpp"
#include "kcf/backend.hpp"
#include "media/footage.hpp"
#include "media/video/address.hpp"

// What the programs that read video share.

namespace kcf::apps {

/// The flag that says where frames are decoded, and with the others how video is read. `options`
/// must stay in place until `line` has parsed.
void add_decoder_flag(CommandLine& line, VideoOptions& options);
void add_video_flags(CommandLine& line, VideoOptions& options);

/// Completes `options` for frames that go to `backend` on the GPU `device`.
/// @throws InvalidArgument if they name the GPU, and `backend` runs on the CPU.
void decode_for(Backend backend, int device, VideoOptions& options);

void add_columns_flag(CommandLine& line, std::string& columns);

/// The frames of a sequence, a video or a stream. Labels are not read.
class Playback {
 public:
  /// `guard` protects the files that it reads.
  Playback(const std::string& input, const io::OutputGuard& guard, const VideoOptions& video);

  io::Footage& footage() const { return *footage_; }

  /// Hands the frames over.
  Video release() { return Video(std::move(footage_)); }

  /// None, unless it is a sequence.
  const io::FrameList& images() const { return images_; }

 private:
  io::FrameList images_;
  std::unique_ptr<io::Footage> footage_;
};

/// A name for an input's outputs: that of its folder, of its file without the extension, or of its
/// URL's host. If others among `all` have it too, it gets the file's folder or the URL's number.
std::string input_name(const std::string& word, const Arguments& all);

/// As `footage.next()`, but empty once the program is interrupted.
std::optional<Picture> await_picture(io::Footage& footage);

}  // namespace kcf::apps
