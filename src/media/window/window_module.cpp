// The only code that links OpenCV's highgui.

#include <algorithm>
#include <cstdlib>
#include <opencv2/highgui.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "kcf/export.hpp"
#include "media/window/window.hpp"

// Last, for its macros.
#include <X11/Xlib.h>

namespace kcf::io {
namespace {

/// Null without an X server.
Display* x_display() {
  static Display* const display = XOpenDisplay(nullptr);
  return display;
}

/// The largest picture to show. X's screen may span several monitors, so it only lowers the limit.
cv::Size2d room_on_screen() {
  constexpr double kInsideFrame = 0.9;
  cv::Size2d room(1600, 900);
  if (Display* display = x_display()) {
    const int screen = XDefaultScreen(display);
    room.width = std::min(room.width, kInsideFrame * XDisplayWidth(display, screen));
    room.height = std::min(room.height, kInsideFrame * XDisplayHeight(display, screen));
  }
  return room;
}

class OpenCvWindow : public Window {
 public:
  explicit OpenCvWindow(std::string title) : title_(std::move(title)) {}
  ~OpenCvWindow() override {
    if (opened_ && !closed()) cv::destroyWindow(title_);
  }

  void show(const cv::Mat& image) override {
    if (!opened_) open(image.size());
    if (!closed()) cv::imshow(title_, image);
  }

  int wait_key(int milliseconds) override {
    const int key = cv::waitKey(milliseconds);
    return closed() ? kEscape : key;
  }

  std::optional<cv::Rect> draw_box(const cv::Mat& image,
                                   const std::function<bool()>& give_up) override {
    drag_ = {};
    while (!give_up()) {
      const cv::Rect box(drag_.from, drag_.to);
      if (drag_.released && !box.empty()) return box;
      cv::Mat shown = image.clone();
      if (!box.empty()) cv::rectangle(shown, box, {255, 255, 255}, 2);
      show(shown);
      const int key = wait_key(15);
      if (key == kEscape || key == 'q') break;
    }
    return std::nullopt;
  }

 private:
  struct Drag {
    cv::Point from;
    cv::Point to;
    bool held = false;
    bool released = false;
  };

  static void on_mouse(int event, int x, int y, int /*flags*/, void* state) {
    Drag& drag = *static_cast<Drag*>(state);
    if (event == cv::EVENT_LBUTTONDOWN) drag = {{x, y}, {x, y}, true, false};
    if (!drag.held) return;
    drag.to = {x, y};
    drag.released = event == cv::EVENT_LBUTTONUP;
    drag.held = !drag.released;
  }

  // Shows pixels one to one, unless the picture would overflow the screen.
  void open(cv::Size size) {
    const cv::Size2d room = room_on_screen();
    const double shrink = std::min(room.width / size.width, room.height / size.height);
    cv::namedWindow(title_,
                    cv::WINDOW_GUI_NORMAL | (shrink < 1 ? cv::WINDOW_NORMAL : cv::WINDOW_AUTOSIZE));
    if (shrink < 1) cv::resizeWindow(title_, cv::Size(cv::Size2d(size) * shrink));
    cv::setMouseCallback(title_, on_mouse, &drag_);
    opened_ = true;
    reports_visibility_ = visible();
  }

  bool visible() const {
    try {
      return cv::getWindowProperty(title_, cv::WND_PROP_VISIBLE) > 0;
    } catch (const cv::Exception&) {  // Qt throws once its last window is gone
      return false;
    }
  }

  bool closed() const { return reports_visibility_ && !visible(); }

  std::string title_;
  Drag drag_;
  bool opened_ = false;
  bool reports_visibility_ = false;  // OpenCV's GTK windows do not
};

// Qt aborts the program if it cannot reach the display, so ask first. The connection stays open,
// because an X server resets when its last client leaves.
bool has_display() { return x_display() != nullptr || std::getenv("WAYLAND_DISPLAY") != nullptr; }

std::unique_ptr<Window> open(const std::string& title) {
  return std::make_unique<OpenCvWindow>(title);
}

}  // namespace

extern "C" KCF_API const Windows kcf_windows{has_display, open};

}  // namespace kcf::io
