#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/gpu_stream.hpp"
#include "core/pixels.hpp"

// Decoding and encoding video. FFmpeg's libraries sit in a module that is loaded on first use.
// Its `DataError`s give only the cause, and never the address, which may hold a password.

namespace kcf::io {

struct VideoInput {
  enum class Kind { file, url, camera };

  Kind kind = Kind::file;
  std::string address;   ///< A path, a URL or a device's path.
  bool is_pipe = false;  ///< Whether that path is one whose reader may have to wait.
  std::string ca_file;   ///< Empty for the system's authorities.
  int threads = 1;

  /// Whether a file is read on through damage, as a live source always is.
  bool ignore_damage = false;

  /// Asked while waiting. Once it is true, calls fail soon.
  std::function<bool()> cancelled;

  /// With a stream, its GPU decodes the input if it can.
  std::shared_ptr<const GpuStream> gpu;

  /// Then hears that frames are decoded there from now on, or else the obstacle to that.
  std::function<void(std::string_view obstacle)> report;
};

struct DecodedFrame {
  std::shared_ptr<const Pixels> pixels;
  std::optional<double> timestamp;  ///< In seconds, on the stream's own clock.
  double pixel_aspect = 1;

  /// Whether its connection goes on with the stream of the one before, and so on its clock.
  bool resumes = false;
};

class VideoReader {
 public:
  virtual ~VideoReader() = default;

  /// Empty at the end.
  /// @throws DataError in place of the first frame that damage, a cut or a stall has cost.
  virtual std::optional<DecodedFrame> read() = 0;

  /// Goes from the frame `next`, which `read` would give, to the later one `index`, if it can do so
  /// with less decoding and be sure of the count. Returns the timestamps of the frames passed over:
  /// all of them, or none.
  virtual std::vector<double> skip(std::size_t next, std::size_t index) = 0;

  /// Whether a live source that has no more frames has ended for good, as a clip does.
  virtual bool has_finished() const = 0;

  /// Connects to a live source again. Frames that it sends once more are left out.
  virtual void reopen() = 0;

  /// Whether it has no known length.
  virtual bool is_live() const = 0;

  /// What the container claims; 0 if it does not say.
  virtual double fps() const = 0;
  virtual std::size_t frame_count() const = 0;
};

struct VideoShape {
  cv::Size size;
  double pixel_aspect;
  double fps;
};

/// Its destructor finishes the file too, but reports nothing.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// `time` is in seconds. An image of another size than the video's is scaled.
  virtual void write(const cv::Mat& bgr, double time) = 0;
  virtual void close() = 0;
};

/// What the module offers.
struct VideoCodecs {
  std::unique_ptr<VideoReader> (*open_reader)(const VideoInput& input);

  /// The extension names the container. An earlier file stays until the new one plays.
  std::unique_ptr<Encoder> (*create_encoder)(const std::filesystem::path& path, VideoShape shape);

  /// PNG, BMP, PNM, WebP and JPEG 2000, as grey or BGR of 8 or 16 bits. Encoding gives nothing if
  /// no format has that extension, or it cannot hold the image.
  cv::Mat (*decode_still)(std::string_view bytes);
  std::string (*encode_still)(const cv::Mat& image, const std::string& extension);
};

/// Loads the module.
/// @throws Unavailable if it was not built or its libraries are missing.
const VideoCodecs& video_codecs();

/// Loads a further module, which lets `VideoCodecs` open cameras.
/// @throws Unavailable likewise.
void enable_cameras();

}  // namespace kcf::io
