#include <filesystem>
#include <iomanip>
#include <set>
#include <string>

#include "apps/command_line.hpp"
#include "apps/kcf/cascade_flags.hpp"
#include "apps/kcf/operator_flags.hpp"
#include "apps/kcf/subcommands.hpp"
#include "apps/output_guard.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "io/draw.hpp"
#include "io/image.hpp"
#include "io/numbers.hpp"
#include "kcf/soft_cascade.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

struct Settings {
  std::string model;
  fs::path draw_folder;
  CascadeOptions options;
  Arguments images;
};

Settings parse_settings(const Arguments& arguments) {
  Settings settings;
  CascadeOptions& options = settings.options;
  CommandLine line("kcf detect",
                   "Examples:\n"
                   "  kcf detect --model pedestrians.xml street.jpg\n"
                   "  kcf detect --model pedestrians.xml --draw boxes frames/*.jpg > found.csv\n"
                   "\n"
                   "Prints image,x,y,w,h,score for each detection. The box is the cascade's whole\n"
                   "window.\n");
  line.value("m,model", "FILE", "a soft cascade in OpenCV's XML",
             [&](const auto& path) { settings.model = path; });
  line.value("draw", "FOLDER", "write each image there with its boxes",
             [&](const auto& path) { settings.draw_folder = path; });
  add_cascade_flags(line, options);
  add_backend_flag(line, options.backend);
  line.value("threads", "N", "threads that share the scales; 0, the default, is all cores",
             [&](const auto& n) { options.threads = parse_integer(n, 0, kMaxThreads); });
  settings.images = line.parse(arguments);
  require(!settings.model.empty(), "--model is needed; see kcf detect --help");
  require(!settings.images.empty(), "an image is needed; see kcf detect --help");
  return settings;
}

std::vector<fs::path> picture_paths(const Settings& settings) {
  std::vector<fs::path> paths;
  if (settings.draw_folder.empty()) return paths;
  std::set<fs::path> taken;
  for (const std::string& image : settings.images) {
    const fs::path& path = paths.emplace_back(settings.draw_folder / fs::path(image).filename());
    require(taken.insert(path).second, "two images would be drawn to ", path.string());
  }
  protect_from_pictures(paths, settings.images);
  return paths;
}

std::string csv_field(std::string path) {
  // A spreadsheet would take such a name for a formula.
  if (path.find_first_of("=+-@\t\r") == 0) path = "./" + path;
  if (path.find_first_of(",\"\r\n") == std::string::npos) return path;
  return text(std::quoted(path, '"', '"'));
}

std::string csv_lines(const std::string& image, const std::vector<Detection>& found) {
  std::string lines;
  for (const auto& [box, score] : found) {
    lines += csv_field(image);
    for (const float value : {box.x, box.y, box.width, box.height, score}) {
      lines += "," + io::rounded(value, 2);
    }
    lines += '\n';
  }
  return lines;
}

cv::Mat with_boxes(cv::Mat canvas, const std::vector<Detection>& found) {
  for (const auto& [box, score] : found) {
    io::draw_box(canvas, {.box = box}, io::colour_of(0));
    io::draw_tag(canvas, io::fixed(score, 0), box.tl(), io::colour_of(0));
  }
  return canvas;
}

}  // namespace

void run_detect(const Arguments& arguments) {
  const Settings settings = parse_settings(arguments);
  const std::vector<fs::path> pictures = picture_paths(settings);
  SoftCascade cascade(load_model(settings.model), settings.options);
  print("image,x,y,w,h,score\n");
  for (std::size_t i = 0; i < settings.images.size(); ++i) {
    const cv::Mat image = io::converted(io::read_image(settings.images[i]), CV_8UC3);
    const std::vector<Detection> found = cascade.detect(image);
    print(csv_lines(settings.images[i], found));
    if (!pictures.empty()) io::write_image(pictures[i], with_boxes(image, found));
  }
}

}  // namespace kcf::apps
