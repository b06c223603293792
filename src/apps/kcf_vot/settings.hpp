#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/program.hpp"
#include "datasets/tables/result_format.hpp"
#include "kcf/options.hpp"
#include "media/footage.hpp"

namespace kcf::apps {

enum class DebugView { none, patches, responses };

/// What kcf_vot's command line asks for. An empty path means that it was not given.
struct Settings {
  Options options;

  Arguments inputs;
  VideoOptions video;
  std::optional<std::size_t> first_frame;
  std::string columns;
  std::vector<cv::Rect2d> boxes;
  int boxes_to_draw = 0;

  io::ResultStyle style;
  std::filesystem::path output;
  std::filesystem::path box_out;
  std::filesystem::path video_out;

  /// Milliseconds to show each frame, if there is to be a window. 0 waits for a key.
  std::optional<int> delay;
  DebugView view = DebugView::none;
  bool debug = false;

  std::optional<int> trax_version;
  std::optional<std::string> trax_channel;
  std::filesystem::path demo_picture;
};

/// @throws InvalidArgument for misuse.
Settings parse_settings(const Arguments& arguments);

}  // namespace kcf::apps
