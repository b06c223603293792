#include "apps/kcf/mot_output.hpp"

#include <map>

#include "apps/playback.hpp"
#include "core/text.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

/// The frames that may wait to be drawn.
constexpr std::size_t kBacklog = 8;

/// Where a source's tracks and its video go.
struct Paths {
  fs::path tracks;
  fs::path video;
};

Paths paths_of(const MotSettings& settings, const std::string& source) {
  const Arguments all = settings.sources();
  if (all.size() == 1) return {settings.output, settings.video_out};
  const std::string name = input_name(source, all);
  fs::path video = settings.video_out;
  if (!video.empty()) {
    video.replace_filename(video.stem().string() + "-" + name + video.extension().string());
  }
  return {settings.is_csv() ? settings.output : settings.output / (name + ".txt"), video};
}

}  // namespace

io::OutputGuard guard_mot_outputs(const MotSettings& settings) {
  std::map<fs::path, std::string> source_of;
  std::vector<fs::path> paths;
  const auto claim = [&](const fs::path& path, const std::string& source) {
    const auto [other, is_new] = source_of.emplace(path, source);
    require(is_new || path.empty(), other->second, " and ", source, " would both write ",
            path.string(), "; give one another name, as by a link");
    paths.push_back(path);
  };
  if (settings.is_csv()) paths.push_back(settings.output);
  for (const std::string& source : settings.sources()) {
    const auto [tracks, video] = paths_of(settings, source);
    if (!settings.is_csv()) claim(tracks, source);
    claim(video, source);
  }
  io::OutputGuard guard(paths);
  for (const fs::path& file : settings.detections) guard.protect(file == "-" ? "/dev/stdin" : file);
  guard.protect(settings.detector.model);
  guard.protect(settings.detector.names);
  return guard;
}

MotOutput::MotOutput(const MotSettings& settings, bool has_names) : has_names_(has_names) {
  if (settings.is_csv()) csv_.emplace(settings.output, io::track_csv_heading(has_names));
  for (const std::string& name : settings.sources()) {
    const auto [tracks, video] = paths_of(settings, name);
    Source& source = sources_.emplace_back();
    if (!csv_) source.boxes.emplace(tracks, "");
    source.video = annotated_video(video, settings.format);
  }
}

void MotOutput::await_drawing(std::size_t left) {
  while (drawing_.size() > left) {
    std::future<void> oldest = std::move(drawing_.front());
    drawing_.pop_front();
    oldest.get();
  }
}

void MotOutput::write(const Tracked& frame, const ClassNames& names) {
  const Picture& picture = frame.picture;
  Source& source = sources_[picture.source];
  if (source.video) {
    drawing_.push_back(drawer_.post([&video = *source.video, frame, names] {
      video.write(frame.picture, frame.tracks, names);
    }));
    await_drawing(source.tally.frames == 0 ? 0 : kBacklog);
  }
  if (csv_) {
    csv_->write(io::track_csv_lines(picture.index, frame.tracks, picture.time,
                                    has_names_ ? &names : nullptr));
  } else {
    source.boxes->write(io::track_mot_lines(picture.index, frame.tracks));
  }
  source.tally.frames = picture.index + 1;
  source.tally.has_detections |= frame.found && !frame.found->boxes.empty();
  source.tally.has_tracks |= !frame.tracks.empty();
}

void MotOutput::close() {
  await_drawing(0);
  for (Source& source : sources_) {
    if (source.boxes) source.boxes->close();
    if (source.video) source.video->close();
  }
  if (csv_) csv_->close();
}

}  // namespace kcf::apps
