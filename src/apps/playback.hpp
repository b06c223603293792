#pragma once

#include <memory>
#include <optional>
#include <string>

#include "apps/command_line.hpp"
#include "apps/output_guard.hpp"
#include "io/footage.hpp"
#include "kcf/backend.hpp"

// What the programs that read video share.

namespace kcf::apps {

/// The flag that says where frames are decoded.
class DecoderFlag {
 public:
  /// This object must stay in place until `line` has parsed.
  void add_to(CommandLine& line);

  /// For frames that go to `backend` on the GPU `device`. With `explain`, lines on standard error
  /// say where they are decoded, and why. Under `--decoder cuda`, an input that the GPU cannot
  /// decode throws `Unavailable`.
  /// @throws InvalidArgument if the flag names the GPU, and `backend` runs on the CPU.
  io::Decoders decoders(Backend backend, int device, bool explain) const;

 private:
  enum class Decoder { automatic, cpu, cuda };

  Decoder decoder_ = Decoder::automatic;
};

/// The flags that say how video is read.
class PlaybackFlags {
 public:
  /// This object must stay in place until `line` has parsed.
  void add_to(CommandLine& line);

  /// As `DecoderFlag::decoders`.
  io::VideoSettings settings(Backend backend, int device, bool explain) const;

 private:
  DecoderFlag decoder_;
  io::VideoSettings settings_;
};

/// The frames of a sequence, a video or a stream. Labels are not read.
class Playback {
 public:
  /// `guard` protects the files that it reads.
  Playback(const std::string& input, const OutputGuard& guard, const io::VideoSettings& video);
  Playback(const Playback&) = delete;
  Playback& operator=(const Playback&) = delete;

  io::Footage& footage() const { return *footage_; }

  /// None, unless it is a sequence.
  const io::FrameList& images() const { return images_; }

 private:
  io::FrameList images_;
  std::unique_ptr<io::Footage> footage_;
};

/// Whether `word` is a URL or a camera, and so no file.
bool is_stream(const std::string& word);

/// A short name for an input's outputs: that of its folder, or of its file without the extension.
std::string input_name(const std::string& word);

/// The same with a file's folder, or a URL's host and whole path, for inputs that end alike.
std::string long_input_name(const std::string& word);

/// As `footage.next()`, but empty once the program is interrupted.
std::optional<io::Picture> await_picture(io::Footage& footage);

}  // namespace kcf::apps
