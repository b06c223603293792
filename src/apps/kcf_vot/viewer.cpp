#include "apps/kcf_vot/viewer.hpp"

#include <algorithm>
#include <utility>

#include "apps/recorder.hpp"
#include "core/text.hpp"
#include "media/draw.hpp"

namespace kcf::apps {

using io::Window;

Viewer::Viewer(const Settings& settings, Session& session, TargetId first_free_id)
    : settings_(settings),
      session_(session),
      next_id_(first_free_id),
      boxes_to_draw_(std::max(settings.boxes_to_draw, first_free_id == 0 ? 1 : 0)) {
  const bool debug_view = settings.view != DebugView::none;
  if (settings.delay || boxes_to_draw_ > 0) {
    if (!io::windows().has_display()) {
      const char* flag = debug_view       ? "--visual_debug"
                         : settings.delay ? "--visualize"
                                          : "--box without a value";
      throw Unavailable(text(flag, " needs a display, and none can be opened; check DISPLAY"));
    }
    window_ = io::windows().open("kcf_vot");
  }
  if (debug_view) {
    const bool patches = settings.view == DebugView::patches;
    debug_window_ = io::windows().open(patches ? "kcf patches" : "kcf responses");
  }
  check_boxes_path(settings.box_out);
}

void Viewer::before_update(const Frame& frame) {
  if (!debug_window_ || session_.results().empty()) return;
  const Inspection seen = session_.inspect(frame);
  const std::vector<cv::Mat> tiles =
      settings_.view == DebugView::patches ? seen.patches : io::heat_maps(seen.responses);
  debug_window_->show(io::mosaic(tiles, 5, tiles.size() == 1 ? 384 : 160));
}

bool Viewer::after_update(const Picture& picture, std::size_t index) {
  if (!window_) return true;
  for (; boxes_to_draw_ > 0; --boxes_to_draw_) {
    if (!draw_target(picture, index)) return false;
  }
  if (!settings_.delay) {
    window_.reset();
    return true;
  }
  window_->show(draw(picture.image(), session_.results()));
  const int key = wait_for_key();
  if (key == 'i') draw_target(picture, index);
  if (key == 'o') {
    session_.clear();
    record(index, {-1, -1, -1, -1});
  }
  return key != 'q' && key != Window::kEscape;
}

void Viewer::save_boxes() {
  if (!box_out_ && !settings_.box_out.empty()) box_out_.emplace(settings_.box_out);
  const std::string lines = std::exchange(unsaved_, {});
  if (box_out_) box_out_->write(lines);
}

void Viewer::close() {
  if (box_out_) box_out_->close();
}

// The new box joins the others where the format holds several, and else replaces the one.
bool Viewer::draw_target(const Picture& picture, std::size_t index) {
  cv::Mat canvas = draw(picture.image(), session_.results());
  io::draw_tag(canvas, "Drag a box round the target", {0, 0}, cv::Scalar::all(255));
  const cv::Rect box =
      window_->draw_box(canvas, interrupted).value_or(cv::Rect()) & cv::Rect({}, picture.size());
  if (box.empty()) return false;
  const bool joins = settings_.style.holds_several_targets();
  if (!joins) session_.clear();
  session_.add(picture.frame(), joins ? next_id_++ : 0, box, "the drawn box");
  record(index, box);
  return true;
}

// Waits in slices, so that Ctrl-C is noticed.
int Viewer::wait_for_key() {
  constexpr int kSlice = 50;
  const int delay = settings_.delay.value_or(1);
  for (int waited = 0; (delay == 0 || waited < delay) && !interrupted();) {
    const int slice = delay == 0 ? kSlice : std::min(kSlice, delay - waited);
    const int key = window_->wait_key(slice);
    if (key != Window::kNoKey) return key;
    if (delay > 0) waited += slice;
  }
  return Window::kNoKey;
}

void Viewer::record(std::size_t index, const cv::Rect& box) {
  unsaved_ += text(index + 1, ":", box.x, ",", box.y, ",", box.width, ",", box.height, "\n");
}

}  // namespace kcf::apps
