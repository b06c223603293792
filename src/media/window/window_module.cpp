// The only code that links Xlib. Under Wayland the windows are Xwayland's.

#include <poll.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <opencv2/imgproc.hpp>
#include <utility>
#include <vector>

#include "kcf/export.hpp"
#include "media/window/window.hpp"

// Last, for their macros.
#include <X11/Xlib.h>
#include <X11/Xutil.h>

namespace kcf::io {
namespace {

constexpr int kDepth = 24;

/// Null without an X server that shows 24-bit colour. The connection stays open, because a server
/// resets when its last client leaves.
Display* x_display() {
  static Display* const display = [] {
    // A window may be destroyed from outside at any time, and Xlib would end the program for it.
    XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
    Display* opened = XOpenDisplay(nullptr);
    return opened != nullptr && XDefaultDepth(opened, XDefaultScreen(opened)) == kDepth ? opened
                                                                                        : nullptr;
  }();
  return display;
}

/// The factor by which `picture` just fits into `room`.
double fit(cv::Size2d picture, cv::Size2d room) {
  return std::min(room.width / picture.width, room.height / picture.height);
}

class XWindow : public Window {
 public:
  explicit XWindow(std::string title) : title_(std::move(title)) { all().push_back(this); }
  ~XWindow() override {
    close();
    std::erase(all(), this);
  }

  void show(const cv::Mat& image) override {
    if (closed_) return;
    cv::cvtColor(image, picture_, image.channels() == 1 ? cv::COLOR_GRAY2BGRA : cv::COLOR_BGR2BGRA);
    if (id_ == None) open();
    paint();
  }

  int wait_key(int milliseconds) override {
    using Clock = std::chrono::steady_clock;
    const auto end = Clock::now() + std::chrono::milliseconds(milliseconds);
    while (!closed_) {
      if (XPending(display_) > 0) {
        if (const int key = take_event(); key != kNoKey) return key;
        continue;
      }
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now()).count();
      pollfd server{XConnectionNumber(display_), POLLIN, 0};
      if (left <= 0 || ::poll(&server, 1, static_cast<int>(left)) <= 0) return kNoKey;
    }
    return kEscape;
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

  static std::vector<XWindow*>& all() {
    static std::vector<XWindow*> windows;
    return windows;
  }

  // Shows pixels one to one, unless the picture would overflow the screen. X's screen may span
  // several monitors, so it only lowers the limit.
  void open() {
    constexpr double kInsideFrame = 0.9;
    const cv::Size2d room(std::min(1600.0, kInsideFrame * XDisplayWidth(display_, screen_)),
                          std::min(900.0, kInsideFrame * XDisplayHeight(display_, screen_)));
    size_ = scaled(std::min(1.0, fit(picture_.size(), room)));
    id_ = XCreateSimpleWindow(display_, XRootWindow(display_, screen_), 0, 0, size_.width,
                              size_.height, 0, 0, XBlackPixel(display_, screen_));
    XStoreName(display_, id_, title_.c_str());
    XSelectInput(display_, id_,
                 ExposureMask | StructureNotifyMask | KeyPressMask | ButtonPressMask |
                     ButtonReleaseMask | Button1MotionMask);
    XSetWMProtocols(display_, id_, &close_button_, 1);
    XMapWindow(display_, id_);
  }

  void close() {
    if (id_ != None) XDestroyWindow(display_, std::exchange(id_, None));
    XFlush(display_);
    closed_ = true;
  }

  cv::Size scaled(double scale) const {
    return {std::max(cvRound(picture_.cols * scale), 1),
            std::max(cvRound(picture_.rows * scale), 1)};
  }

  /// The picture keeps its shape, and lies in the window's upper left corner.
  void paint() {
    const double scale = fit(picture_.size(), size_);
    cv::Mat pixels;
    cv::resize(picture_, pixels, scaled(scale), 0, 0,
               scale < 0.5 ? cv::INTER_AREA : cv::INTER_LINEAR);
    XImage* image = XCreateImage(display_, XDefaultVisual(display_, screen_), kDepth, ZPixmap, 0,
                                 pixels.ptr<char>(), pixels.cols, pixels.rows, 32, 0);
    if (image == nullptr) return;
    image->byte_order = LSBFirst;
    XPutImage(display_, id_, XDefaultGC(display_, screen_), image, 0, 0, 0, 0, pixels.cols,
              pixels.rows);
    XFree(image);  // but not its pixels
    // An extent of 0 reaches to the window's edge.
    XClearArea(display_, id_, pixels.cols, 0, 0, 0, False);
    XClearArea(display_, id_, 0, pixels.rows, 0, 0, False);
    XFlush(display_);
  }

  /// Returns the key, if the next event of any window is one.
  int take_event() {
    XEvent event;
    XNextEvent(display_, &event);
    if (event.type == KeyPress) {
      std::array<char, 8> letters{};
      const int count =
          XLookupString(&event.xkey, letters.data(), letters.size(), nullptr, nullptr);
      return count > 0 ? static_cast<unsigned char>(letters[0]) : kNoKey;
    }
    const auto owner = std::ranges::find(all(), event.xany.window, &XWindow::id_);
    if (owner != all().end()) (*owner)->handle(event);
    return kNoKey;
  }

  void handle(const XEvent& event) {
    if (event.type == Expose && event.xexpose.count == 0) {
      paint();
    } else if (event.type == ConfigureNotify) {
      size_ = {event.xconfigure.width, event.xconfigure.height};
    } else if (event.type == DestroyNotify ||
               (event.type == ClientMessage &&
                static_cast<Atom>(event.xclient.data.l[0]) == close_button_)) {
      close();
    } else if (event.type == MotionNotify && drag_.held) {
      drag_.to = in_picture(event.xmotion.x, event.xmotion.y);
    } else if (event.type == ButtonPress && event.xbutton.button == Button1) {
      const cv::Point point = in_picture(event.xbutton.x, event.xbutton.y);
      drag_ = {point, point, true, false};
    } else if (event.type == ButtonRelease && event.xbutton.button == Button1 && drag_.held) {
      drag_ = {drag_.from, in_picture(event.xbutton.x, event.xbutton.y), false, true};
    }
  }

  cv::Point in_picture(int x, int y) const {
    return cv::Point2d(x, y) / fit(picture_.size(), size_);
  }

  Display* display_ = x_display();
  int screen_ = XDefaultScreen(display_);
  Atom close_button_ = XInternAtom(display_, "WM_DELETE_WINDOW", False);
  ::Window id_ = None;
  std::string title_;
  cv::Mat picture_;  // BGRA
  cv::Size size_;    // of the window
  Drag drag_;
  bool closed_ = false;
};

bool has_display() { return x_display() != nullptr; }

std::unique_ptr<Window> open(const std::string& title) { return std::make_unique<XWindow>(title); }

}  // namespace

extern "C" KCF_API const Windows kcf_windows{has_display, open};

}  // namespace kcf::io
