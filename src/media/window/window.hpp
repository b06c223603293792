#pragma once

#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>

// Windows sit in a module, so that the programs run on a system without Xlib.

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

/// What the module offers.
struct Windows {
  bool (*has_display)();
  std::unique_ptr<Window> (*open)(const std::string& title);  ///< Needs a display.
};

/// @throws Unavailable if the module was not built or its libraries are missing.
const Windows& windows();

}  // namespace kcf::io
