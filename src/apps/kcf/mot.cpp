#include <cerrno>
#include <filesystem>
#include <limits>
#include <optional>

#include "apps/kcf/cascade_flags.hpp"
#include "apps/kcf/subcommands.hpp"
#include "apps/output_guard.hpp"
#include "apps/progress.hpp"
#include "apps/recorder.hpp"
#include "apps/tracker_flags.hpp"
#include "core/text.hpp"
#include "io/data_error.hpp"
#include "io/frame_source.hpp"
#include "io/image.hpp"
#include "io/limits.hpp"
#include "io/lines.hpp"
#include "kcf/detection_tracker.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;
using Boxes = std::vector<cv::Rect2f>;

constexpr const char* kIntroduction =
    "Examples:\n"
    "  kcf mot MOT17-04 --detections MOT17-04/det/det.txt -o tracks.txt\n"
    "  kcf mot street.avi --model pedestrians.xml --every 5 -o tracks.txt --video_out=tracks.avi\n"
    "\n"
    "Usage: kcf mot SEQUENCE_OR_VIDEO -o FILE, with --detections or --model.\n"
    "Writes frame,id,x,y,w,h,confidence,-1,-1,-1 for each track that is not lost. Frames and ids\n"
    "count from 1.\n";

constexpr int kDefaultInterval = 5;
constexpr double kAnyScore = std::numeric_limits<double>::lowest();

// Pedestrian models have this window, and a person fills that share of its sides.
const cv::Size kPedestrianWindow(64, 128);
const cv::Size2f kPedestrianFill(0.62F, 0.78F);

struct Settings {
  fs::path input;
  fs::path output;
  fs::path video_out;
  fs::path detections;
  std::string model;
  std::optional<int> every;
  std::optional<cv::Size2f> fill;
  double min_score = kAnyScore;
  CascadeOptions cascade;
  TrackRules rules;
  Options options;
};

cv::Size2f parse_fill(std::string_view word) {
  const std::size_t comma = word.find(',');
  require(comma != std::string_view::npos, "expected W,H, got ", io::excerpt(word));
  return cv::Size2d(parse_number(word.substr(0, comma), 0.05, 1),
                    parse_number(word.substr(comma + 1), 0.05, 1));
}

void add_detector_flags(CommandLine& line, Settings& settings) {
  line.section("Detections");
  line.value("detections", "FILE", "rows of frame,id,x,y,w,h,score; frames may have none",
             [&](const auto& path) { settings.detections = path; });
  line.value("m,model", "FILE", "a soft cascade in OpenCV's XML",
             [&](const auto& path) { settings.model = path; });
  line.value("min-score", "S", "ignore detections that score less",
             [&](const auto& s) { settings.min_score = parse_number(s, -1e9, 1e9); });
  line.section("With --model");
  line.value("every", "N", text("detect on every Nth frame; ", kDefaultInterval),
             [&](const auto& n) { settings.every = parse_integer(n, 1, io::kMaxFrames); });
  line.value("fill", "W,H",
             "the share of the window's sides that the object fills; 0.62,0.78\n"
             "for a pedestrian model's 64x128 window, else 1,1",
             [&](const auto& shares) { settings.fill = parse_fill(shares); });
  add_cascade_flags(line, settings.cascade);
}

void add_rule_flags(CommandLine& line, TrackRules& rules) {
  line.section("Tracks");
  line.value("min-detections", "N",
             text("write a track from its Nth detection in a row; ", rules.min_detections),
             [&](const auto& n) { rules.min_detections = parse_integer(n, 1, io::kMaxFrames); });
  line.value("max-misses", "N",
             text("detector runs in a row that may miss a track; ", rules.max_misses),
             [&](const auto& n) { rules.max_misses = parse_integer(n, 0, io::kMaxFrames); });
  line.value("max-lost-frames", "N",
             text("how long a lost track keeps its id; ", rules.max_lost_frames),
             [&](const auto& n) { rules.max_lost_frames = parse_integer(n, 0, io::kMaxFrames); });
}

Settings parse_settings(const Arguments& arguments) {
  Settings settings;
  Preset preset = Preset::standard;
  TrackerFlags tracker;
  CommandLine line("kcf mot", kIntroduction);
  line.section("Output");
  line.value("o,output", "FILE", "where the tracks go; - is standard output",
             [&](const auto& path) { settings.output = path; });
  line.optional_value(
      "O,video_out", "FILE", "write a video with the ids, by default output.avi",
      [&](const auto& path) { settings.video_out = path.value_or("output.avi"); },
      io::is_video_name);
  add_detector_flags(line, settings);
  add_rule_flags(line, settings.rules);
  line.section("Tracker");
  line.value("preset", "NAME", "classic, standard (the default) or accurate",
             [&](const auto& name) { preset = parse_preset(name); });
  tracker.add_to(line);

  const Arguments inputs = line.parse(arguments);
  require(inputs.size() == 1, "one sequence or video is needed, got ", inputs.size(),
          inputs.empty() ? "; see kcf mot --help" : "; attach a value, as in --video_out=FILE");
  require(!settings.output.empty(), "-o FILE is needed; see kcf mot --help");
  require(settings.detections.empty() != settings.model.empty(),
          "either --detections or --model is needed; see kcf mot --help");
  require(!settings.model.empty() || (!settings.every && !settings.fill),
          "--every and --fill need --model");
  settings.input = inputs[0];
  settings.options = tracker.options(preset);
  settings.cascade.backend = settings.options.backend;
  settings.cascade.threads = settings.options.threads;
  return settings;
}

// The frames of a sequence's folder or of a video. Labels are not read.
class Footage {
 public:
  Footage(const fs::path& input, const OutputGuard& guard) {
    if (fs::is_directory(input)) {
      io::SequenceFiles files = io::find_sequence(input);
      guard.protect(files);
      files.labels.clear();
      images_ = io::read_sequence(files).frames;
      guard.protect(images_);
      fps_ = files.fps;
      source_ = io::open_images(images_, decoder_count());
    } else {
      if (!fs::exists(input)) io::fail_on_file("read", input, ENOENT);
      guard.protect(input);
      source_ = io::open_video(input, 0);
    }
  }

  io::FrameSource& frames() { return *source_; }
  double fps() const { return source_->fps() > 0 ? source_->fps() : fps_; }

 private:
  io::FrameList images_;
  double fps_ = io::SequenceFiles().fps;
  std::unique_ptr<io::FrameSource> source_;
};

// The file's boxes or the cascade's.
class Detector {
 public:
  explicit Detector(const Settings& settings) : settings_(settings) {
    if (settings.model.empty()) {
      listed_ = io::parse_detections(io::read_text(settings.detections),
                                     settings.detections.string(), settings.min_score);
      return;
    }
    const CascadeModel model = load_model(settings.model);
    cascade_.emplace(model, settings.cascade);
    fill_ = settings.fill.value_or(model.window == kPedestrianWindow ? kPedestrianFill : fill_);
  }

  /// Nothing if the detector does not run on this frame.
  std::optional<Boxes> detect(const cv::Mat& frame, std::size_t index) {
    if (!cascade_) return take_listed(frame.size(), index);
    if (index % settings_.every.value_or(kDefaultInterval) != 0) return std::nullopt;
    Boxes boxes;
    for (const auto& [window, score] : cascade_->detect(io::converted(frame, CV_8UC3))) {
      if (score < settings_.min_score) continue;
      const cv::Point2f size(window.width * fill_.width, window.height * fill_.height);
      boxes.emplace_back((window.tl() + window.br() - size) / 2, cv::Size2f(size));
    }
    return boxes;
  }

  void warn_of_unused_rows(std::size_t frames) const {
    const std::string name = settings_.detections.string();
    if (outside_ > 0) warn(text(name, ": boxes wholly outside the frame were ignored: ", outside_));
    if (!listed_.empty() && !interrupted()) {
      warn(text(name, " goes on to frame ", listed_.rbegin()->first + 1, ", but there are only ",
                frames, " frames"));
    }
  }

 private:
  std::optional<Boxes> take_listed(cv::Size2f size, std::size_t index) {
    auto entry = listed_.extract(index);
    if (!entry) return std::nullopt;
    outside_ += std::erase_if(entry.mapped(), [&](const cv::Rect2f& box) {
      return (box & cv::Rect2f({}, size)).empty();
    });
    return std::move(entry.mapped());
  }

  const Settings& settings_;
  io::Detections listed_;
  std::size_t outside_ = 0;
  std::optional<SoftCascade> cascade_;
  cv::Size2f fill_{1, 1};
};

}  // namespace

void run_mot(const Arguments& arguments) {
  const Settings settings = parse_settings(arguments);
  const OutputGuard guard({settings.output, settings.video_out});
  guard.protect(settings.detections);
  guard.protect(fs::path(settings.model));
  Footage footage(settings.input, guard);
  Detector detector(settings);
  DetectionTracker tracker(settings.options, settings.rules);
  Recorder recorder(settings.output, {io::Format::mot}, settings.video_out, footage.fps());

  defer_interrupts();
  std::size_t index = 0;
  for (Progress progress(footage.frames().size(), settings.output != "-"); !interrupted();
       progress.advance(), ++index) {
    const cv::Mat* frame = footage.frames().next();
    if (frame == nullptr) break;
    const std::optional<Boxes> boxes = detector.detect(*frame, index);
    try {
      recorder.write(*frame, index,
                     boxes ? tracker.update(*frame, *boxes) : tracker.update(*frame));
    } catch (const InvalidArgument& error) {
      io::fail("frame ", index + 1, ": ", error.what());  // bad data, not misuse
    }
  }
  recorder.close();
  warn_if_cut_short(index, footage.frames().size(), settings.output);
  detector.warn_of_unused_rows(index);
}

}  // namespace kcf::apps
