#pragma once

#include "files/data_error.hpp"
#include "kcf/video.hpp"
#include "media/images/frame_list.hpp"

namespace kcf::io {

class GpuJpegDecoder;

/// What a `Video` reads from: images, or a video, a camera or a stream. Its calls are `Video`'s.
class Footage {
 public:
  virtual ~Footage() = default;

  virtual std::optional<Picture> next() = 0;
  virtual bool ready(std::chrono::milliseconds /*patience*/) { return true; }
  virtual bool is_live() const { return false; }
  virtual std::size_t size() const = 0;
  virtual double fps() const = 0;

  /// Says that no picture before `index` is wanted. Any of them may still come, and the last does
  /// if there are no more.
  virtual void hurry_to(std::size_t /*index*/) {}
};

/// `VideoOptions`, with what they leave open settled for this machine.
struct Decoders : VideoOptions {
  /// @throws InvalidArgument for wrong options.
  explicit Decoders(const VideoOptions& options);

  /// Says that the frames from `name` on are decoded on the GPU, or else the `obstacle` to that.
  /// @throws Unavailable for an obstacle, if the options name the GPU.
  void report(std::string_view name, std::string_view obstacle) const;

  std::optional<int> gpu;  ///< That decodes whatever it can.
};

/// The first of `frames` is frame `first` of the input, from 0. Without `on_gpu`, it makes its own.
std::unique_ptr<Footage> play_images(FrameList frames, const VideoOptions& options, double fps,
                                     std::size_t first = 0,
                                     std::shared_ptr<GpuJpegDecoder> on_gpu = nullptr);

/// Plays a video file, a camera or a URL, without so many frames at its start.
std::unique_ptr<Footage> play_video(const std::string& word, const VideoOptions& options,
                                    std::size_t skipped = 0);

/// Plays whatever `Video` takes.
std::unique_ptr<Footage> play(const std::string& word, const VideoOptions& options);

}  // namespace kcf::io
