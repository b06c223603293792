#include <algorithm>

#include "apps/kcf/subcommands.hpp"
#include "apps/playback.hpp"
#include "apps/progress.hpp"
#include "apps/tracker_flags.hpp"
#include "datasets/keyframes/cvat.hpp"
#include "datasets/keyframes/mot_rows.hpp"
#include "datasets/output_guard.hpp"
#include "datasets/tables/cells.hpp"
#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "pipeline/fill.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;
using namespace filling;

constexpr const char* kIntroduction = R"(Examples:
  kcf fill street.mp4 --keyframes keys.txt -o labels.txt
  kcf fill street.mp4 --keyframes annotations.xml -o filled.xml

Usage: kcf fill SEQUENCE_OR_VIDEO --keyframes FILE -o FILE.
Tracks each object forwards and backwards between its keyframes, writes a box for every frame, and
lists the frames that most need a look.
)";

enum class FileFormat { mot, cvat };

struct Settings {
  fs::path input;
  fs::path keyframes;
  std::string columns;
  fs::path output;
  FileFormat format = FileFormat::mot;
  std::size_t review = 10;
  std::size_t mebibytes = 512;
  Options options;
};

Settings parse_settings(const Arguments& arguments) {
  Settings settings;
  std::optional<FileFormat> format;
  Preset preset = Preset::accurate;
  TrackerFlags tracker;
  CommandLine line("kcf fill", kIntroduction);
  line.value("keyframes", "FILE", "MOTChallenge's rows frame,id,x,y,w,h, or CVAT's XML for video",
             [&](const auto& path) { settings.keyframes = path; });
  add_columns_flag(line, settings.columns);
  line.value("o,output", "FILE", "where the boxes go; - is standard output",
             [&](const auto& path) { settings.output = path; });
  line.value("format", "NAME", "mot or cvat; by default cvat if the output ends in .xml",
             [&](const auto& name) {
               format = parse_name<FileFormat>(name, std::array{"mot", "cvat"}, "format");
             });
  line.value("review", "N", text("how many frames to list; ", settings.review),
             [&](const auto& n) { settings.review = parse_integer(n, 0, io::kMaxFrames); });
  line.value("memory", "MIB",
             text("for the frames to track backwards through; ", settings.mebibytes),
             [&](const auto& n) { settings.mebibytes = parse_integer(n, 0, 1 << 24); });
  line.section("Tracker");
  line.value("preset", "NAME", "classic, standard, accurate (the default) or hybrid",
             [&](const auto& name) { preset = parse_preset(name); });
  tracker.add_to(line);

  const Arguments inputs = line.parse(arguments);
  require(inputs.size() == 1, "fill takes one sequence or video; see kcf fill --help");
  require(!settings.keyframes.empty(), "--keyframes FILE is needed; see kcf fill --help");
  require(!settings.output.empty(), "-o FILE is needed; see kcf fill --help");
  settings.input = inputs[0];
  const bool is_xml = io::lower_case(settings.output.extension().string()) == ".xml";
  settings.format = format.value_or(is_xml ? FileFormat::cvat : FileFormat::mot);
  settings.options = tracker.options(preset).filter;
  return settings;
}

/// The number of frames up to the end of the last gap.
std::size_t frames_spanned(const Objects& objects) {
  std::size_t frames = 0;
  for (const Object& object : objects) {
    if (!object.keyframes.empty()) frames = std::max(frames, object.keyframes.back().end);
  }
  return frames;
}

/// The least confident frame of each gap, the worst first, as the output numbers frames and ids.
std::string review_list(const Objects& objects, const Settings& settings) {
  const int first = settings.format == FileFormat::mot ? 1 : 0;
  std::vector<std::tuple<double, std::size_t, std::int64_t>> worst;
  for (const Object& object : objects) {
    for (const Keyframe& keyframe : object.keyframes) {
      const auto least = std::ranges::min_element(keyframe.filled, {}, &Estimate::confidence);
      if (least == keyframe.filled.end()) continue;
      worst.emplace_back(least->confidence, keyframe.frame + 1 + (least - keyframe.filled.begin()),
                         object.id);
    }
  }
  std::ranges::sort(worst);
  worst.resize(std::min(worst.size(), settings.review));
  std::string list = worst.empty() ? "" : "The frames that most need a look:";
  for (const auto& [confidence, frame, id] : worst) {
    list += text("\n  frame ", frame + first, ", id ", id + first, ": confidence ",
                 fixed(confidence, 2));
  }
  return list;
}

/// Empty for an input that cannot be read twice, or at all.
cv::Size first_frame_size(const fs::path& input, const VideoOptions& video) try {
  if (!io::is_file(input) && !io::is_folder(input)) return {};
  const std::optional<Picture> first = Video(input.string(), video).read();
  return first ? first->size() : cv::Size();
} catch (const DataError&) {
  return {};
}

}  // namespace

void run_fill(const Arguments& arguments) {
  const Settings settings = parse_settings(arguments);
  const io::OutputGuard guard({settings.output});
  guard.protect(settings.keyframes);
  io::check_text_output(settings.output);

  const std::string content = io::read_text(settings.keyframes);
  const std::string name = settings.keyframes.string();
  std::optional<CvatFile> cvat;
  if (io::trim(content, " \t\r\n").starts_with('<')) cvat.emplace(content, name);
  VideoOptions video;
  decode_for(Backend::cpu, 0, video);
  const auto frame_size = [&] { return first_frame_size(settings.input, video); };
  Objects objects =
      cvat ? cvat->objects() : parse_mot_rows(content, name, settings.columns, frame_size);

  const Playback playback(settings.input.string(), guard, video);
  io::Footage& footage = playback.footage();
  // A new CVAT file holds the video's length.
  const bool to_the_end = !cvat && settings.format == FileFormat::cvat;
  const std::size_t length = footage.size();
  std::optional<Progress> progress(to_the_end ? length : std::min(length, frames_spanned(objects)));
  std::int64_t counted = 0;
  const auto watch = [&](const Picture& picture) {
    const cv::Size size = picture.size();
    if (cvat && !cvat->frame_size().empty() && cvat->frame_size() != size) {
      io::fail(name, " is for frames of ", cvat->frame_size().width, "x", cvat->frame_size().height,
               ", but those of ", settings.input.string(), " are ", size.width, "x", size.height);
    }
    for (; counted <= picture.index; ++counted) progress->advance();
  };
  const Filled filled = fill_gaps(
      footage, objects, {settings.options, settings.mebibytes * io::kMebibyte, watch}, to_the_end);
  progress.reset();
  if (filled.missed) {
    io::fail(name, " has a keyframe in frame ", *filled.missed + (cvat ? 0 : 1), ", but ",
             settings.input.string(), " has only ", filled.frames, " frames");
  }

  if (to_the_end) {
    // CVAT's ids count from 0, and so may those of the rows.
    const std::int64_t least = std::ranges::min_element(objects, {}, &Object::id)->id;
    for (Object& object : objects) object.id -= std::min<std::int64_t>(least, 0);
    cvat.emplace(objects, filled.size, filled.frames);
  }
  const bool as_xml = cvat && settings.format == FileFormat::cvat;
  io::write_file(settings.output, as_xml ? cvat->filled_with(objects) : mot_rows(objects));
  const std::size_t needed = (filled.memory_needed + io::kMebibyte - 1) / io::kMebibyte;
  if (needed > settings.mebibytes) {
    warn(text(
        "the longest gaps were tracked backwards only in part; add keyframes, or give --memory ",
        needed));
  }
  const std::string list = review_list(objects, settings);
  if (!list.empty()) settings.output == "-" ? warn(list) : print(list + "\n");
}

}  // namespace kcf::apps
