#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "apps/kcf_vot/settings.hpp"
#include "files/file.hpp"
#include "kcf/video.hpp"
#include "media/window/window.hpp"
#include "pipeline/session.hpp"

namespace kcf::apps {

/// kcf_vot's windows, and what the user does in them. Without a flag that asks for one, it does
/// nothing and loads nothing.
class Viewer {
 public:
  /// Targets drawn by hand get ids from `first_free_id` on.
  /// @throws Unavailable if a window is asked for and there is no display.
  Viewer(const Settings& settings, Session& session, TargetId first_free_id);

  /// Shows what the tracker is about to see in `frame`.
  void before_update(const Frame& frame);

  /// Shows the results and obeys the user, who may change the session's targets. False to quit.
  bool after_update(const Picture& picture, std::size_t index);

  /// Writes what the user has drawn. The first call creates the file, so it comes once the run has
  /// started.
  void save_boxes();

  void close();

 private:
  bool draw_target(const Picture& picture, std::size_t index);
  int wait_for_key();
  void record(std::size_t index, const cv::Rect& box);

  const Settings& settings_;
  Session& session_;
  TargetId next_id_;
  int boxes_to_draw_;
  std::unique_ptr<io::Window> window_;
  std::unique_ptr<io::Window> debug_window_;
  std::optional<io::OutputFile> box_out_;
  std::string unsaved_;
};

}  // namespace kcf::apps
