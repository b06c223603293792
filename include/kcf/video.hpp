#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kcf/export.hpp"
#include "kcf/frame.hpp"
#include "kcf/mot.hpp"
#include "kcf/result.hpp"

// Video in and out. docs/video.md says what can be read, and what happens to a source that breaks.

namespace kcf {

namespace io {
class Footage;
}

/// One frame of a video. It owns its pixels, which copies share, and any thread may read them.
class KCF_API Picture {
 public:
  /// Shares the pixels of an image that a `Frame` can view.
  explicit Picture(const cv::Mat& image);
  explicit Picture(std::shared_ptr<const Pixels> pixels);

  /// A picture is a frame, and stays where it was decoded. A tracker that runs elsewhere fetches
  /// it.
  Frame frame() const;
  operator Frame() const { return frame(); }

  cv::Size size() const { return frame().size(); }

  /// The GPU that holds its pixels, if any.
  std::optional<int> device() const;

  /// As 8-bit BGR on the host. It is converted on each call, or shares pixels that are such
  /// already.
  cv::Mat image() const;

  /// The same in new memory on its GPU, with no gap between rows. It waits.
  /// @throws InvalidArgument for a picture on the host.
  std::shared_ptr<std::uint8_t> device_image() const;

  int source = 0;           ///< As its video's options gave it.
  std::int64_t index = 0;   ///< From 0. Frames that were skipped or dropped count.
  double time = 0;          ///< Seconds since its video's first frame.
  double fps = 30;          ///< Its video's usual rate.
  double pixel_aspect = 1;  ///< A pixel's width over its height, as a player shows it.

 private:
  std::shared_ptr<const Pixels> pixels_;
};

/// Where frames are decoded.
enum class Decoder {
  automatic,  ///< On the GPU if one works and takes the input, else on the CPU.
  cpu,
  cuda  ///< An input that the GPU cannot decode throws `Unavailable`.
};

/// "auto", "cpu" or "cuda".
/// @throws InvalidArgument listing the names, for any other.
KCF_API Decoder parse_decoder(std::string_view name);

struct VideoOptions {
  Decoder decoder = Decoder::automatic;
  int device = 0;   ///< The GPU to decode on.
  int threads = 0;  ///< That decode ahead on the CPU; 0 suits the machine.
  int source = 0;   ///< The number that its pictures carry.

  /// The seconds for which a live source that drops is tried again. With 0, its end is the video's.
  double reconnect = 60;

  /// Whether to read on through a damaged file, as a player does. Frame numbers may then shift.
  bool ignore_damage = false;

  /// Gets a line, on any thread, about what is odd but no error: a live source that drops or
  /// returns, frames that were dropped, an image that may be damaged.
  std::function<void(std::string_view)> notify;

  /// Whether `notify` also hears where frames are decoded, and why.
  bool explain = false;

  /// A PEM file with the authority that signed a server's certificate, or with that certificate
  /// itself. Without one, the system's authorities must vouch for every server that speaks TLS.
  std::filesystem::path ca_file{};
};

/// The pictures of a file, a folder of images, a camera or a URL, decoded ahead on other threads.
/// No frame of a file is dropped. A live source drops its oldest when the reader falls behind.
/// An object serves one thread at a time.
class KCF_API Video {
 public:
  /// A URL or a pipe that cannot be opened fails in `read`, so that it holds up no other video.
  /// @throws DataError if a file cannot be opened, and Unavailable if a camera cannot.
  explicit Video(const std::string& source, const VideoOptions& options = {});
  explicit Video(std::unique_ptr<io::Footage> footage);

  Video(Video&& other) noexcept;
  Video& operator=(Video&& other) noexcept;
  ~Video();

  /// Waits for the next picture. Empty at the end.
  /// @throws DataError naming a frame that is missing or damaged, or a source that is gone.
  std::optional<Picture> read();

  /// Whether `read` would now wait for no more than a decoder. Waits up to `patience` for that.
  bool ready(std::chrono::milliseconds patience = {});

  /// Whether its frames come in their own time. A URL counts as live until it has answered.
  bool is_live() const;

  /// The number of frames to expect; 0 if it is not known.
  std::size_t size() const;

  /// Its usual number of frames a second.
  double fps() const;

 private:
  io::Footage& footage() const;

  std::unique_ptr<io::Footage> footage_;
};

/// What classes are called, by their ids.
using ClassNames = std::map<int, std::string>;

/// A BGR copy of `image` with each box, id and confidence. Lost targets are red.
KCF_API cv::Mat draw(const cv::Mat& image, const std::vector<Result>& results);
KCF_API cv::Mat draw(const cv::Mat& image, const std::vector<mot::Track>& tracks,
                     const ClassNames& names = {});

struct WriterOptions {
  double fps = 0;         ///< The usual rate; 0 takes the first picture's.
  TargetId first_id = 0;  ///< What id 0 is shown as. MOTChallenge's files count from 1.
};

/// Writes a video in the container that its file's extension names, at the pictures' times and in
/// the first one's size and shape. The file is made with the first picture, and plays even if the
/// program is killed. Calls throw `DataError` naming it, or `InvalidArgument` if a `Video` that is
/// open reads it.
class KCF_API VideoWriter {
 public:
  explicit VideoWriter(const std::filesystem::path& path, const WriterOptions& options = {});

  VideoWriter(VideoWriter&& other) noexcept;
  VideoWriter& operator=(VideoWriter&& other) noexcept;

  /// Finishes the file too, but reports nothing.
  ~VideoWriter();

  void write(const Picture& picture);

  /// These draw as `draw` does, with a trail behind each target.
  void write(const Picture& picture, const std::vector<Result>& results);
  void write(const Picture& picture, const std::vector<mot::Track>& tracks,
             const ClassNames& names = {});

  void close();

 private:
  class Impl;

  Impl& impl() const;

  std::unique_ptr<Impl> impl_;
};

}  // namespace kcf
