#include <climits>
#include <filesystem>
#include <set>
#include <string>

#include "apps/command_line.hpp"
#include "apps/kcf/detector.hpp"
#include "apps/kcf/operator_flags.hpp"
#include "apps/kcf/subcommands.hpp"
#include "apps/playback.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "datasets/output_guard.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/result_format.hpp"
#include "kcf/video.hpp"
#include "media/draw.hpp"
#include "media/images/image.hpp"
#include "media/video/address.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

struct Settings {
  ModelSettings detector;
  fs::path draw_folder;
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
  CascadeOptions& options = settings.detector.cascade;
  CommandLine line("kcf detect",
                   "Examples:\n"
                   "  kcf detect --model yolo11n.onnx --classes person,car street.jpg\n"
                   "  kcf detect --model yolo11n.onnx street.mp4 > found.csv\n"
                   "  kcf detect --model pedestrians.xml --draw boxes frames/*.jpg > found.csv\n"
                   "\n"
                   "Prints image,x,y,w,h,score for each detection. An ONNX model adds\n"
                   "class,class_name, and a video, a URL or a camera frame,time. A cascade's box\n"
                   "is its whole window.\n");
  line.value("draw", "FOLDER", "write each image or video there with its boxes",
             [&](const auto& path) { settings.draw_folder = path; });
  add_backend_flag(line, options.backend);
  int& device = settings.detector.network.device;
  line.value("device", "N", "the GPU that decodes and runs an ONNX model; 0",
             [&](const auto& n) { device = parse_integer(n, 0, INT_MAX); });
  line.value("threads", "N", "threads that run the model; 0, the default, is all cores",
             [&](const auto& n) { options.threads = parse_integer(n, 0, kMaxThreads); });
  add_model_flags(line, settings.detector);
  add_video_flags(line, settings.video);
  settings.images = line.parse(arguments);
  settings.detector.network.threads = options.threads;
  require(!settings.detector.model.empty(), "--model is needed; see kcf detect --help");
  require(!settings.images.empty(), "an image is needed, or a video; see kcf detect --help");
  require(device == 0 || !settings.detector.is_cascade(),
          "--device needs an ONNX model; choose a cascade's GPU with CUDA_VISIBLE_DEVICES");
  decode_for(options.backend, device, settings.video);
  for (const std::string& input : settings.images) {
    if (is_video(input)) settings.videos.insert(input);
  }
  return settings;
}

std::vector<fs::path> picture_paths(const Settings& settings) {
  std::vector<fs::path> paths;
  if (settings.draw_folder.empty()) return paths;
  std::set<fs::path> taken;
  Arguments videos = settings.images;
  std::erase_if(videos, [&](const auto& input) { return !settings.videos.contains(input); });
  for (const std::string& image : settings.images) {
    const fs::path name = settings.videos.contains(image)
                              ? fs::path(input_name(image, videos) + ".mp4")
                              : fs::path(image).filename();
    const fs::path& path = paths.emplace_back(settings.draw_folder / name);
    require(taken.insert(path).second, "two images would be drawn to ", path.string());
  }
  io::protect_from_pictures(paths, settings.images);
  return paths;
}

std::string csv_field(std::string path) {
  // A spreadsheet would take such a name for a formula.
  if (path.find_first_of("=+-@\t\r") == 0) path = "./" + path;
  return io::quoted_cell(path);
}

/// The model, and the two ways to show what it finds.
class Finder {
 public:
  explicit Finder(const ModelSettings& settings)
      : model_(settings), has_classes_(!settings.is_cascade()) {}

  std::string heading() const {
    return has_classes_ ? "image,x,y,w,h,score,class,class_name" : "image,x,y,w,h,score";
  }

  /// Prints the picture's lines, each of which ends in `further` fields.
  void print_boxes(const Picture& picture, const std::string& input, std::string_view further) {
    found_ = model_.detect({picture})[0];
    std::string lines;
    for (const auto& [box, score, class_id] : found_) {
      lines += csv_field(input);
      for (const float value : {box.x, box.y, box.width, box.height})
        lines += "," + rounded(value, 2);
      lines += "," + rounded(score, has_classes_ ? 4 : 2);
      if (has_classes_) lines += text(",", class_id, ",", io::class_cell(class_id, model_.names()));
      lines.append(further).append("\n");
    }
    print(lines);
  }

  /// Draws those that were printed last.
  cv::Mat with_boxes(cv::Mat canvas) const {
    const ClassNames& names = model_.names();
    for (const auto& [box, score, class_id] : found_) {
      const std::string name = names.contains(class_id) ? names.at(class_id) + " " : "";
      io::draw_box(canvas, {.box = box}, io::colour_of(class_id));
      io::draw_tag(canvas, name + fixed(score, has_classes_ ? 2 : 0), box.tl(),
                   io::colour_of(class_id));
    }
    return canvas;
  }

 private:
  ModelDetector model_;
  bool has_classes_;
  Detector::Boxes found_;
};

void detect_in_video(const Settings& settings, Finder& finder, const std::string& input,
                     const fs::path& drawn) {
  const std::unique_ptr<io::Footage> footage = io::play_video(input, settings.video);
  std::optional<VideoWriter> video;
  if (!drawn.empty()) video.emplace(drawn);
  const std::size_t position = std::ranges::find(settings.images, input) - settings.images.begin();
  const std::string name = io::is_url(input) ? io::shown_input(input, position) : input;
  while (const std::optional<Picture> picture = await_picture(*footage)) {
    finder.print_boxes(*picture, name,
                       text(",", picture->index + 1, ",", io::time_text(picture->time)));
    if (!video) continue;
    Picture shown(finder.with_boxes(picture->image()));
    shown.time = picture->time;
    shown.fps = picture->fps;
    shown.pixel_aspect = picture->pixel_aspect;
    video->write(shown);
  }
  if (video) video->close();
}

}  // namespace

void run_detect(const Arguments& arguments) {
  const Settings settings = parse_settings(arguments);
  const std::vector<fs::path> pictures = picture_paths(settings);
  Finder finder(settings.detector);
  const bool has_videos = !settings.videos.empty();
  if (has_videos) defer_interrupts();
  print(finder.heading() + (has_videos ? ",frame,time\n" : "\n"));
  for (std::size_t i = 0; i < settings.images.size() && !interrupted(); ++i) {
    const std::string& input = settings.images[i];
    if (settings.videos.contains(input)) {
      detect_in_video(settings, finder, input, pictures.empty() ? fs::path() : pictures[i]);
      continue;
    }
    const cv::Mat image = io::converted(io::read_image(input, warn), CV_8UC3);
    finder.print_boxes(Picture(image), input, has_videos ? ",," : "");
    if (!pictures.empty()) io::write_image(pictures[i], finder.with_boxes(image));
  }
}

}  // namespace kcf::apps
