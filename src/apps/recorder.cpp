#include "apps/recorder.hpp"

#include <utility>

#include "apps/program.hpp"
#include "core/text.hpp"
#include "datasets/output_guard.hpp"
#include "media/images/frame_list.hpp"

namespace kcf::apps {

namespace fs = std::filesystem;

BoxesFile::BoxesFile(fs::path path, std::string heading)
    : path_(std::move(path)), heading_(std::move(heading)) {
  check_boxes_path(path_);
}

void BoxesFile::write(std::string_view lines) {
  if (!file_) file_.emplace(path_).write(heading_);
  file_->write(lines);
}

void BoxesFile::close() {
  if (file_) file_->close();
}

std::optional<VideoWriter> annotated_video(const fs::path& path, io::Format format) {
  if (path.empty()) return std::nullopt;
  return VideoWriter(path,
                     {.first_id = format == io::Format::mot || format == io::Format::csv ? 1 : 0});
}

void add_video_out_flag(CommandLine& line, fs::path& path) {
  line.optional_value(
      "O,video_out", "FILE", "write an annotated video, by default output.avi",
      [&path](const auto& name) { path = name.value_or("output.avi"); }, io::is_video_name);
}

void check_boxes_path(const fs::path& path) {
  io::check_text_output(path, "; to record one, use --video_out=" + path.string());
}

void warn_if_interrupted(std::size_t frames, const fs::path& output) {
  if (!interrupted()) return;
  warn(text("interrupted; the boxes of ", frames, " frames are in ",
            output == "-" ? "the standard output" : output.string()));
}

}  // namespace kcf::apps
