#include "apps/kcf/detector.hpp"

#include <climits>
#include <fstream>
#include <sstream>

#include "core/text.hpp"
#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/guard.hpp"
#include "files/lines.hpp"
#include "media/images/image.hpp"

namespace kcf::apps {
namespace {

// Pedestrian cascades have this window, and a person fills that share of its sides.
const cv::Size kPedestrianWindow(64, 128);
const cv::Size2f kPedestrianFill(0.62F, 0.78F);

cv::Size parse_size(std::string_view word) {
  const std::size_t cross = word.find('x');
  return {parse_integer(word.substr(0, cross), 1, Frame::kMaxSide),
          parse_integer(word.substr(cross + 1), 1, Frame::kMaxSide)};
}

void add_network_flags(CommandLine& line, ModelSettings& settings) {
  DetectorOptions& options = settings.network;
  line.section("With an ONNX model");
  line.value("layout", "NAME",
             "ultralytics, yolov5, yolox, detr or rt-detr, if the file leaves a\ndoubt",
             [&](const auto& name) { options.layout = parse_layout(name); });
  line.value("input-size", "WxH", "for a model that takes any size",
             [&](const auto& size) { options.size = parse_size(size); });
  line.value("provider", "NAME", "cpu, cuda, tensorrt, or auto (the default): cuda if it starts",
             [&](const auto& name) { options.provider = parse_provider(name); });
}

void add_cascade_flags(CommandLine& line, CascadeOptions& options) {
  line.section("With a cascade");
  line.value("min-scale", "S", text("the smallest window, times the model's; ", options.min_scale),
             [&](const auto& s) { options.min_scale = parse_number(s, 1.0 / 256, 256); });
  line.value("max-scale", "S", text("the largest window, times the model's; ", options.max_scale),
             [&](const auto& s) { options.max_scale = parse_number(s, 1.0 / 256, 256); });
  line.value("scales", "N", text("how many sizes to try; ", options.scales),
             [&](const auto& n) { options.scales = parse_integer(n, 1, 256); });
}

CascadeModel load_cascade(const std::filesystem::path& path) {
  // It sums bytes in 32 bits, one for each cell of 4x4 pixels. More are refused by their header.
  io::limit_pixels(std::size_t{INT_MAX / 255} * 16);
  try {
    return CascadeModel::load(path);
  } catch (const InvalidArgument& error) {
    io::fail(error.what());  // bad data, not misuse
  }
}

}  // namespace

bool ModelSettings::is_cascade() const {
  const std::string extension = io::lower_case(model.extension().string());
  if (extension == ".xml" || extension == ".onnx") return extension == ".xml";
  if (!io::is_file(model)) return io::is_present(model) && !io::is_folder(model);  // a pipe
  std::string start(8, ' ');
  std::ifstream(model).read(start.data(), std::ssize(start));
  return start.find('<') != std::string::npos;
}

void add_model_flags(CommandLine& line, ModelSettings& settings) {
  line.value("m,model", "FILE", "a detector in ONNX, or a soft cascade in OpenCV's XML",
             [&](const auto& path) { settings.model = path; });
  line.value("classes", "NAME,...", "keep only those classes, by their names or numbers",
             [&](const auto& names) {
               std::istringstream list(names);
               for (std::string name; std::getline(list, name, ',');) {
                 settings.network.classes.push_back(name);
               }
             });
  line.value("names", "FILE", "the classes' names, one on each line",
             [&](const auto& path) { settings.names = path; });
  line.value("min-score", "S",
             text("ignore detections that score less; ", settings.network.min_score, " for ONNX"),
             [&](const auto& s) { settings.min_score = parse_number(s, -1e9, 1e9); });
  line.value(
      "max-overlap", "F",
      text("a model's box goes if a better one overlaps it by more; ", settings.network.max_overlap,
           ",\nor ", settings.cascade.max_overlap, " for a cascade"),
      [&](const auto& f) {
        settings.network.max_overlap = settings.cascade.max_overlap = parse_number(f, 0, 1);
      });
  add_network_flags(line, settings);
  add_cascade_flags(line, settings.cascade);
}

ModelDetector::ModelDetector(const ModelSettings& settings) : min_score_(settings.min_score) {
  io::note_input(settings.model);
  if (!settings.names.empty()) names_ = read_class_names(settings.names);
  if (settings.is_cascade()) {
    require(settings.network.classes.empty(), "--classes needs an ONNX model; a cascade has one");
    const CascadeModel model = load_cascade(settings.model);
    cascade_.emplace(model, settings.cascade);
    if (model.window == kPedestrianWindow) fill_ = kPedestrianFill;
    return;
  }
  DetectorOptions options = settings.network;
  options.names = names_;
  options.min_score = static_cast<float>(min_score_.value_or(options.min_score));
  names_ = network_.emplace(settings.model, options).names();
}

std::vector<Detector::Boxes> ModelDetector::detect(const std::vector<Picture>& pictures) {
  if (network_) return network_->detect(std::vector<Frame>(pictures.begin(), pictures.end()));
  std::vector<Detector::Boxes> found;
  for (const Picture& picture : pictures) {
    Detector::Boxes& boxes = found.emplace_back();
    for (const auto& [window, score] : cascade_->detect(picture.image())) {
      if (score >= min_score_.value_or(score)) boxes.push_back({window, score});
    }
  }
  return found;
}

}  // namespace kcf::apps
