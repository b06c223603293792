#pragma once

#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>

// Windows, and image formats other than JPEG. The OpenCV libraries behind them take 0.2 s
// and 80 MB to load, so they sit in a module that is loaded on first use.

namespace kcf::io {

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
