#include <filesystem>
#include <set>
#include <string>

#include "apps/command_line.hpp"
#include "apps/kcf/cascade_flags.hpp"
#include "apps/kcf/operator_flags.hpp"
#include "apps/kcf/subcommands.hpp"
#include "apps/playback.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "datasets/output_guard.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/result_format.hpp"
#include "kcf/soft_cascade.hpp"
#include "kcf/video.hpp"
#include "media/draw.hpp"
#include "media/images/image.hpp"
#include "media/video/address.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

struct Settings {
  std::string model;
  fs::path draw_folder;
  CascadeOptions options;
  Arguments images;
  std::set<std::string> videos;  // those among them
  VideoOptions video;
};

// A file whose name does not tell is an image if it reads as one.
bool is_video(const std::string& input) {
  if (io::is_stream(input) || io::is_video_name(input)) return true;
  if (io::is_image_name(input) || !fs::is_regular_file(input)) return false;
  try {
    io::read_image(input);
    return false;
  } catch (const Error&) {
    return true;
  }
}

Settings parse_settings(const Arguments& arguments) {
  Settings settings;
  CascadeOptions& options = settings.options;
  CommandLine line("kcf detect",
                   "Examples:\n"
                   "  kcf detect --model pedestrians.xml street.jpg\n"
                   "  kcf detect --model pedestrians.xml --draw boxes frames/*.jpg > found.csv\n"
                   "  kcf detect --model pedestrians.xml street.mp4 > found.csv\n"
                   "\n"
                   "Prints image,x,y,w,h,score for each detection. The box is the cascade's whole\n"
                   "window. With a video, a URL or a camera, frame,time follow.\n");
  line.value("m,model", "FILE", "a soft cascade in OpenCV's XML",
             [&](const auto& path) { settings.model = path; });
  line.value("draw", "FOLDER", "write each image or video there with its boxes",
             [&](const auto& path) { settings.draw_folder = path; });
  add_cascade_flags(line, options);
  add_backend_flag(line, options.backend);
  line.value("threads", "N", "threads that share the scales; 0, the default, is all cores",
             [&](const auto& n) { options.threads = parse_integer(n, 0, kMaxThreads); });
  add_video_flags(line, settings.video);
  settings.images = line.parse(arguments);
  require(!settings.model.empty(), "--model is needed; see kcf detect --help");
  require(!settings.images.empty(), "an image is needed, or a video; see kcf detect --help");
  decode_for(options.backend, 0, settings.video);
  for (const std::string& input : settings.images) {
    if (is_video(input)) settings.videos.insert(input);
  }
  return settings;
}

std::vector<fs::path> picture_paths(const Settings& settings) {
  std::vector<fs::path> paths;
  if (settings.draw_folder.empty()) return paths;
  std::set<fs::path> taken;
  for (const std::string& image : settings.images) {
    const fs::path name = settings.videos.contains(image) ? fs::path(input_name(image) + ".mp4")
                                                          : fs::path(image).filename();
    const fs::path& path = paths.emplace_back(settings.draw_folder / name);
    require(taken.insert(path).second, "two images would be drawn to ", path.string());
  }
  io::protect_from_pictures(paths, settings.images);
  return paths;
}

std::string csv_field(std::string path) {
  if (io::is_url(path)) path = io::without_password(path);
  // A spreadsheet would take such a name for a formula.
  if (path.find_first_of("=+-@\t\r") == 0) path = "./" + path;
  return io::quoted_cell(path);
}

/// Each line ends in `further` fields.
std::string csv_lines(const std::string& image, const std::vector<Detection>& found,
                      std::string_view further) {
  std::string lines;
  for (const auto& [box, score] : found) {
    lines += csv_field(image);
    for (const float value : {box.x, box.y, box.width, box.height, score}) {
      lines += "," + rounded(value, 2);
    }
    lines.append(further).append("\n");
  }
  return lines;
}

cv::Mat with_boxes(cv::Mat canvas, const std::vector<Detection>& found) {
  for (const auto& [box, score] : found) {
    io::draw_box(canvas, {.box = box}, io::colour_of(0));
    io::draw_tag(canvas, fixed(score, 0), box.tl(), io::colour_of(0));
  }
  return canvas;
}

void detect_in_video(const Settings& settings, SoftCascade& cascade, const std::string& input,
                     const fs::path& drawn) {
  const std::unique_ptr<io::Footage> footage = io::play_video(input, settings.video);
  std::optional<VideoWriter> video;
  if (!drawn.empty()) video.emplace(drawn);
  while (const std::optional<Picture> picture = await_picture(*footage)) {
    const cv::Mat image = picture->image();
    const std::vector<Detection> found = cascade.detect(image);
    print(
        csv_lines(input, found, text(",", picture->index + 1, ",", io::time_text(picture->time))));
    if (!video) continue;
    Picture shown(with_boxes(image, found));
    shown.time = picture->time;
    shown.fps = picture->fps;
    video->write(shown);
  }
  if (video) video->close();
}

}  // namespace

void run_detect(const Arguments& arguments) {
  const Settings settings = parse_settings(arguments);
  const std::vector<fs::path> pictures = picture_paths(settings);
  SoftCascade cascade(load_model(settings.model), settings.options);
  const bool has_videos = !settings.videos.empty();
  if (has_videos) defer_interrupts();
  print(has_videos ? "image,x,y,w,h,score,frame,time\n" : "image,x,y,w,h,score\n");
  for (std::size_t i = 0; i < settings.images.size() && !interrupted(); ++i) {
    const std::string& input = settings.images[i];
    if (settings.videos.contains(input)) {
      detect_in_video(settings, cascade, input, pictures.empty() ? fs::path() : pictures[i]);
      continue;
    }
    const cv::Mat image = io::converted(io::read_image(input, warn), CV_8UC3);
    const std::vector<Detection> found = cascade.detect(image);
    print(csv_lines(input, found, has_videos ? ",," : ""));
    if (!pictures.empty()) io::write_image(pictures[i], with_boxes(image, found));
  }
}

}  // namespace kcf::apps
