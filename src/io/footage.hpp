#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/frame_list.hpp"
#include "io/picture.hpp"

namespace kcf::io {

/// The frames of one input, with their numbers and times: images, a video, a camera or a stream.
/// They are decoded ahead on other threads.
class Footage {
 public:
  virtual ~Footage() = default;

  /// Waits for the next frame, whose pixels are valid until the next call. Empty at the end.
  /// @throws DataError naming a frame that is missing or damaged, or a source that is gone.
  virtual std::optional<Picture> next() = 0;

  /// Whether `next` would now wait for no more than a decoder. Waits up to `patience` for that.
  virtual bool ready(std::chrono::milliseconds /*patience*/) { return true; }

  /// Whether its frames come in their own time. A URL counts as live until it has answered.
  virtual bool is_live() const { return false; }

  /// The number of frames to expect; 0 if it is not known.
  virtual std::size_t size() const = 0;

  /// Its usual number of frames a second.
  virtual double fps() const = 0;
};

/// Where frames are decoded.
struct Decoders {
  /// As `open_images` takes them.
  int threads = 1;

  /// The GPU that decodes whatever it can.
  std::optional<int> gpu;

  /// With a GPU, hears on any thread that the frames from `name` on are decoded there, or else the
  /// `obstacle` to that. What it throws ends the footage.
  using Report = std::function<void(std::string_view name, std::string_view obstacle)>;
  Report report = [](std::string_view, std::string_view) {};
};

/// Plays `frames`, which must outlive it. The first of them is frame `first` of the input, from 0.
std::unique_ptr<Footage> play_images(const FrameList& frames, const Decoders& decoders, double fps,
                                     std::size_t first = 0);

struct VideoSettings {
  Decoders decoders;
  std::size_t skipped = 0;  ///< Frames to leave out at the start.

  /// As in `VideoInput`.
  bool uniform = false;
  bool ignore_damage = false;

  /// How long a live source that drops is tried again. With 0, its end is the footage's.
  double reconnect_seconds = 60;

  /// Gets a line, on any thread, when a live source drops or returns, and at the end the count of
  /// the frames that were dropped.
  std::function<void(std::string_view)> notify = [](std::string_view) {};
};

/// Plays a video file, a camera or a URL. A URL that cannot be opened fails in `next`, so that a
/// slow server holds up no other input.
/// @throws DataError if a file cannot be opened, and Unavailable if a camera cannot.
std::unique_ptr<Footage> play_video(const std::string& word, const VideoSettings& settings);

}  // namespace kcf::io
