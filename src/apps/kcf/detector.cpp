#include "apps/kcf/detector.hpp"

#include "apps/kcf/cascade_flags.hpp"
#include "apps/playback.hpp"
#include "core/text.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "media/images/image.hpp"

namespace kcf::apps {
namespace {

constexpr int kDefaultInterval = 5;

// Pedestrian models have this window, and a person fills that share of its sides.
const cv::Size kPedestrianWindow(64, 128);
const cv::Size2f kPedestrianFill(0.62F, 0.78F);

cv::Size2f parse_fill(std::string_view word) {
  const std::size_t comma = word.find(',');
  require(comma != std::string_view::npos, "expected W,H, got ", io::excerpt(word));
  return cv::Size2d(parse_number(word.substr(0, comma), 0.05, 1),
                    parse_number(word.substr(comma + 1), 0.05, 1));
}

cv::Rect2f filled(const cv::Rect2f& window, cv::Size2f fill) {
  const cv::Point2f size(window.width * fill.width, window.height * fill.height);
  return {(window.tl() + window.br() - size) / 2, cv::Size2f(size)};
}

}  // namespace

void add_detector_flags(CommandLine& line, DetectorSettings& settings) {
  line.section("Detections");
  line.value("detections", "FILE",
             "rows of frame,id,x,y,w,h,score, or a CSV with a heading; frames\n"
             "may have none. Give one for each input, in their order",
             [&](const auto& path) { settings.detections.emplace_back(path); });
  add_columns_flag(line, settings.columns);
  line.value("m,model", "FILE", "a soft cascade in OpenCV's XML",
             [&](const auto& path) { settings.model = path; });
  line.value("min-score", "S", "ignore detections that score less",
             [&](const auto& s) { settings.min_score = parse_number(s, -1e9, 1e9); });
  line.value("fill", "W,H",
             "the share of a box's sides that the object fills; 0.62,0.78 for\n"
             "--model with a pedestrian's 64x128 window, else 1,1",
             [&](const auto& shares) { settings.fill = parse_fill(shares); });
  line.section("With --model");
  line.value("every", "N", text("detect on every Nth frame; ", kDefaultInterval),
             [&](const auto& n) { settings.every = parse_integer(n, 1, io::kMaxFrames); });
  add_cascade_flags(line, settings.cascade);
}

Detector::Detector(const DetectorSettings& settings, std::size_t input, const io::FrameList& images)
    : settings_(settings) {
  if (settings.model.empty()) {
    file_ = settings.detections.at(input).string();
    listed_ = io::parse_detections(io::read_text(file_), file_, settings.min_score, images,
                                   settings.columns);
    return;
  }
  const CascadeModel model = load_model(settings.model);
  cascade_.emplace(model, settings.cascade);
  fill_ = settings.fill.value_or(model.window == kPedestrianWindow ? kPedestrianFill : fill_);
}

std::optional<Detector::Boxes> Detector::detect(const Picture& picture) {
  Boxes boxes;
  if (!cascade_) {
    listed_.erase(listed_.begin(), listed_.lower_bound(picture.index));  // of dropped frames
    auto entry = listed_.extract(picture.index);
    if (!entry) return std::nullopt;
    boxes = std::move(entry.mapped());
    for (mot::Detection& found : boxes) {
      if (settings_.fill) found.box = filled(found.box, *settings_.fill);
    }
    return boxes;
  }
  if (std::cmp_less(picture.index, next_run_)) return std::nullopt;
  next_run_ = picture.index + settings_.every.value_or(kDefaultInterval);
  for (const auto& [window, score] : cascade_->detect(picture.image())) {
    if (score >= settings_.min_score) boxes.push_back({filled(window, fill_), score});
  }
  return boxes;
}

void Detector::warn_of_rows_past(std::size_t frames) const {
  if (!listed_.empty() && !interrupted()) {
    warn(text(file_, " goes on to frame ", listed_.rbegin()->first + 1, ", but there are only ",
              frames, " frames"));
  }
}

}  // namespace kcf::apps
