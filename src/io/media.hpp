#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>

// Video, windows and image formats other than JPEG. The OpenCV libraries behind them take 0.2 s
// and 80 MB to load, so they sit in a module that is loaded on first use.

namespace kcf::io {

class VideoReader {
 public:
  virtual ~VideoReader() = default;

  /// False at the end.
  virtual bool read(cv::Mat& frame) = 0;

  /// What the container claims; 0 if it does not say.
  virtual double fps() const = 0;
  virtual std::size_t frame_count() const = 0;
};

class VideoWriter {
 public:
  virtual ~VideoWriter() = default;
  virtual void write(const cv::Mat& bgr) = 0;
};

class Window {
 public:
  static constexpr int kNoKey = -1;
  static constexpr int kEscape = 27;

  virtual ~Window() = default;
  virtual void show(const cv::Mat& image) = 0;

  /// Waits up to `milliseconds` for a key in any window. Closing this one counts as Escape.
  virtual int wait_key(int milliseconds) = 0;

  /// Lets the user drag a box over `image`. Empty after Escape or q, or once `give_up` says so.
  virtual std::optional<cv::Rect> draw_box(const cv::Mat& image,
                                           const std::function<bool()>& give_up) = 0;
};

/// What the module offers. A failure is an empty result, which the caller puts into words.
class Media {
 public:
  virtual ~Media() = default;

  /// Grey or BGR, at the file's depth.
  virtual void decode_image(std::string_view bytes, cv::Mat& image) const = 0;
  virtual std::string encode_image(const cv::Mat& image, const std::string& extension) const = 0;

  virtual std::unique_ptr<VideoReader> open_video(const std::filesystem::path& path) const = 0;
  virtual std::unique_ptr<VideoReader> open_camera(int number) const = 0;
  virtual std::unique_ptr<VideoWriter> create_video(const std::filesystem::path& path, double fps,
                                                    cv::Size size) const = 0;

  virtual bool has_display() const = 0;
  virtual std::unique_ptr<Window> open_window(const std::string& title) const = 0;
};

/// The module's entry point, `kcf_media`.
using MediaEntry = const Media*();

/// Loads the module.
/// @throws Unavailable if it was not built or its libraries are missing.
const Media& media();

/// Sets OpenCV's limits on images to ours. They are environment variables,
/// so call this before starting threads.
void configure_media();

}  // namespace kcf::io
