#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/command_line.hpp"
#include "datasets/tables/result_format.hpp"
#include "files/file.hpp"
#include "kcf/video.hpp"

// The files that get every frame. They are created with the first results, so that a run that
// cannot start leaves those of an earlier run. Only the attempt shows whether a video can be made,
// so a frame is written to that first.

namespace kcf::apps {

class BoxesFile {
 public:
  /// `heading` opens the file.
  BoxesFile(std::filesystem::path path, std::string heading);

  const std::filesystem::path& path() const { return path_; }
  void write(std::string_view lines);
  void close();

 private:
  std::filesystem::path path_;
  std::string heading_;
  std::optional<io::OutputFile> file_;
};

/// Nothing for an empty `path`. It shows the ids that `format` writes.
std::optional<VideoWriter> annotated_video(const std::filesystem::path& path, io::Format format);

/// The flag that asks for a video. `path` must stay in place until `line` has parsed.
void add_video_out_flag(CommandLine& line, std::filesystem::path& path);

/// Throws unless boxes can go to `path`, and leaves the file as it is. An empty path passes.
void check_boxes_path(const std::filesystem::path& path);

/// Says what a run that was interrupted has left.
void warn_if_interrupted(std::size_t frames, const std::filesystem::path& output);

}  // namespace kcf::apps
