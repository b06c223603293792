#include "apps/kcf/mot_settings.hpp"

#include "apps/playback.hpp"
#include "apps/recorder.hpp"
#include "apps/tracker_flags.hpp"
#include "core/cores.hpp"
#include "core/text.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"

namespace kcf::apps {
namespace {

constexpr int kCascadeInterval = 5;

constexpr const char* kIntroduction =
    "Examples:\n"
    "  kcf mot street.mp4 --model yolo11n.onnx --classes person -o tracks.txt --video_out=ids.mp4\n"
    "  kcf mot rtsp://door/main rtsp://yard/main --model yolo11n.onnx --format csv -o all.csv\n"
    "  kcf mot MOT17-04 --detections MOT17-04/det/det.txt --offline -o tracks.txt\n"
    "  kcf mot door.mp4 yard.mp4 --detections door.txt --detections yard.txt -o tracks\n"
    "  kcf mot --detections det.txt -o tracks.txt\n"
    "\n"
    "Usage: kcf mot INPUT... -o FILE, with --model or --detections. An input is a sequence's\n"
    "folder, a video, a URL or a camera. Without any, it follows the boxes alone.\n"
    "Writes frame,id,x,y,w,h,confidence,-1,-1,-1 for each track that is not lost. Frames and ids\n"
    "count from 1. Several inputs go through as one batch; -o is then a folder, which gets\n"
    "NAME.txt for each, or one CSV file.\n";

io::Format parse_track_format(std::string_view name) {
  require(name == "mot" || name == "csv", "expected mot or csv, got ", io::excerpt(name));
  return io::parse_format(name);
}

cv::Size2f parse_fill(std::string_view word) {
  const std::size_t comma = word.find(',');
  require(comma != std::string_view::npos, "expected W,H, got ", io::excerpt(word));
  return cv::Size2d(parse_number(word.substr(0, comma), 0.05, 1),
                    parse_number(word.substr(comma + 1), 0.05, 1));
}

void add_detection_flags(CommandLine& line, MotSettings& settings) {
  line.section("Detections");
  line.value("detections", "FILE",
             "rows of frame,id,x,y,w,h,score, or a CSV with a heading. Give one\n"
             "for each input, in their order; - is read as it comes",
             [&](const auto& path) { settings.detections.emplace_back(path); });
  add_columns_flag(line, settings.columns);
  line.value("every", "N",
             "the detector runs on every Nth frame. By default an ONNX model runs\n"
             "where it is needed, a cascade on every 5th, and a file's rows tell",
             [&](const auto& n) { settings.pipeline.every = parse_integer(n, 1, io::kMaxFrames); });
  line.value("fps", "N", "the frames a second of detections without an input; 30",
             [&](const auto& n) { settings.fps = parse_number(n, 1e-3, 1e6); });
  line.value("fill", "W,H",
             "the share of a box's sides that the object fills; 0.62,0.78 for a\n"
             "cascade with a pedestrian's 64x128 window, else 1,1",
             [&](const auto& shares) { settings.fill = parse_fill(shares); });
  add_model_flags(line, settings.detector);
}

void check(const MotSettings& settings) {
  const Arguments& inputs = settings.inputs;
  const std::size_t files = settings.detections.size();
  require(!inputs.empty() || files > 0, "a sequence or video is needed; see kcf mot --help");
  require(!settings.output.empty(), "-o FILE is needed; see kcf mot --help");
  require((files == 0) != settings.detector.model.empty(),
          "either --detections or --model is needed; see kcf mot --help");
  require(files == 0 || inputs.empty() || files == inputs.size(),
          "--detections is needed once for each input, but the inputs are ", inputs.size(),
          " and the files ", files, "; attach a value, as in --video_out=FILE");
  require(std::ranges::count(settings.detections, "-") <= 1,
          "only one input's detections can come from standard input");
  require(settings.sources().size() == 1 || settings.is_csv() ||
              (settings.output != "-" && settings.output.extension() != ".csv"),
          "several inputs need a folder for -o, or --format csv");
  require(!inputs.empty() || settings.video_out.empty(), "--video_out needs an input to draw on");
  require(inputs.empty() || !settings.fps, "--fps is for detections without an input");
}

}  // namespace

Arguments MotSettings::sources() const {
  return inputs.empty() ? Arguments(detections.begin(), detections.end()) : inputs;
}

MotSettings parse_mot_settings(const Arguments& arguments) {
  MotSettings settings;
  PipelineOptions& pipeline = settings.pipeline;
  Preset preset = Preset::standard;
  TrackerFlags tracker;
  CommandLine line("kcf mot", kIntroduction);
  line.section("Output");
  line.value("o,output", "FILE", "where the tracks go; - is standard output",
             [&](const auto& path) { settings.output = path; });
  line.value("format", "NAME", "mot (the default), or csv with times, sources, classes and scores",
             [&](const auto& name) { settings.format = parse_track_format(name); });
  add_video_out_flag(line, settings.video_out);
  line.flag("debug", "say where frames are decoded, and why",
            [&] { pipeline.video.explain = true; });
  add_video_flags(line, pipeline.video);
  add_detection_flags(line, settings);
  line.section("Tracks");
  line.flag("offline", "look ahead in files, for better tracks", [&] { pipeline.offline = true; });
  tracker.add_track_flags_to(line);
  line.section("Tracker");
  add_preset_flag(line, preset);
  tracker.add_to(line);

  settings.inputs = line.parse(arguments);
  check(settings);
  pipeline.tracker = tracker.options(preset);
  const Options& filter = pipeline.tracker.filter;
  ModelSettings& detector = settings.detector;
  detector.cascade.backend = filter.backend;
  detector.cascade.threads = detector.network.threads = filter.threads;
  detector.network.device = filter.device;
  if (pipeline.every == 0 && !detector.model.empty() && detector.is_cascade()) {
    pipeline.every = kCascadeInterval;
  }
  decode_for(filter.backend, filter.device, pipeline.video);
  if (const auto count = static_cast<int>(settings.inputs.size()); count > 1) {
    pipeline.video.threads = std::max(usable_cores() / count, 1);
  }
  return settings;
}

}  // namespace kcf::apps
