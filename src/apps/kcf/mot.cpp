#include <cerrno>
#include <deque>
#include <filesystem>
#include <limits>
#include <map>

#include "apps/kcf/detector.hpp"
#include "apps/kcf/subcommands.hpp"
#include "apps/output_guard.hpp"
#include "apps/progress.hpp"
#include "apps/recorder.hpp"
#include "apps/tracker_flags.hpp"
#include "core/text.hpp"
#include "io/data_error.hpp"
#include "io/frame_source.hpp"
#include "io/limits.hpp"
#include "kcf/mot.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIntroduction =
    "Examples:\n"
    "  kcf mot MOT17-04 --detections MOT17-04/det/det.txt -o tracks.txt\n"
    "  kcf mot street.avi --model pedestrians.xml --every 5 -o tracks.txt --video_out=tracks.avi\n"
    "  kcf mot door.mp4 yard.mp4 --detections door.txt --detections yard.txt -o tracks\n"
    "\n"
    "Usage: kcf mot SEQUENCE_OR_VIDEO... -o FILE, with --detections or --model.\n"
    "Writes frame,id,x,y,w,h,confidence,-1,-1,-1 for each track that is not lost. Frames and ids\n"
    "count from 1. Several inputs go through as one batch; -o is then a folder, which gets "
    "NAME.txt\n"
    "for each.\n";

struct Settings {
  std::vector<fs::path> inputs;
  fs::path output;
  fs::path video_out;
  DetectorSettings detector;
  mot::Options options;
};

void add_rule_flags(CommandLine& line, mot::Options& rules) {
  line.section("Tracks");
  line.value("start-score", "S",
             "detections that score this much start tracks, and others only\n"
             "continue them; `any` for all. By default it suits the detector",
             [&](const auto& s) {
               rules.start_score = s == "any" ? -std::numeric_limits<double>::infinity()
                                              : parse_number(s, -1e9, 1e9);
             });
  line.flag("exact-boxes", "take detections as they are, and do not smooth them",
            [&] { rules.smooth = false; });
  line.flag("fixed-camera", "do not make up for a camera's motion",
            [&] { rules.camera_motion = false; });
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
  DetectorSettings& detector = settings.detector;
  Preset preset = Preset::standard;
  TrackerFlags tracker;
  CommandLine line("kcf mot", kIntroduction);
  line.section("Output");
  line.value("o,output", "FILE", "where the tracks go; - is standard output",
             [&](const auto& path) { settings.output = path; });
  add_video_flag(line, settings.video_out);
  add_detector_flags(line, detector);
  add_rule_flags(line, settings.options);
  line.section("Tracker");
  add_preset_flag(line, preset);
  tracker.add_to(line);

  const Arguments inputs = line.parse(arguments);
  require(!inputs.empty(), "a sequence or video is needed; see kcf mot --help");
  require(!settings.output.empty(), "-o FILE is needed; see kcf mot --help");
  require(detector.detections.empty() != detector.model.empty(),
          "either --detections or --model is needed; see kcf mot --help");
  require(!detector.model.empty() || (!detector.every && !detector.fill),
          "--every and --fill need --model");
  // As with any flag, the last one counts.
  if (inputs.size() == 1 && !detector.detections.empty()) {
    detector.detections = {detector.detections.back()};
  }
  require(!detector.model.empty() || detector.detections.size() == inputs.size(),
          "--detections is needed once for each input, but the inputs are ", inputs.size(),
          " and the files ", detector.detections.size(),
          "; attach a value, as in --video_out=FILE");
  require(inputs.size() == 1 || settings.output != "-", "several inputs need a folder for -o");
  settings.inputs.assign(inputs.begin(), inputs.end());
  settings.options.filter = tracker.options(preset);
  detector.cascade.backend = settings.options.filter.backend;
  detector.cascade.threads = settings.options.filter.threads;
  return settings;
}

// The frames of a sequence's folder or of a video. Labels are not read.
class Footage {
 public:
  Footage(const fs::path& input, const OutputGuard& guard, int decoders) {
    if (io::is_sequence(input)) {
      io::SequenceFiles files = io::find_sequence(input);
      guard.protect(files);
      files.labels.clear();
      images_ = io::read_sequence(files).frames;
      guard.protect(images_);
      fps_ = files.fps;
      source_ = io::open_images(images_, decoders);
    } else {
      if (!fs::exists(input)) io::fail_on_file("read", input, ENOENT);
      guard.protect(input);
      source_ = io::open_video(input, 0);
    }
  }

  const io::FrameList& images() const { return images_; }
  io::FrameSource& frames() { return *source_; }
  double fps() const { return source_->fps() > 0 ? source_->fps() : fps_; }

 private:
  io::FrameList images_;
  double fps_ = io::SequenceFiles().fps;
  std::unique_ptr<io::FrameSource> source_;
};

/// Where an input's tracks and its video go.
struct Outputs {
  fs::path tracks;
  fs::path video;
};

Outputs outputs_of(const Settings& settings, const fs::path& input) {
  if (settings.inputs.size() == 1) return {settings.output, settings.video_out};
  const fs::path name = fs::is_directory(input) ? fs::canonical(input).filename() : input.stem();
  fs::path video = settings.video_out;
  if (!video.empty()) {
    video.replace_filename(video.stem().string() + "-" + name.string() +
                           video.extension().string());
  }
  return {settings.output / (name.string() + ".txt"), video};
}

OutputGuard guard_outputs(const Settings& settings) {
  std::map<fs::path, fs::path> input_of;
  std::vector<fs::path> paths;
  for (const fs::path& input : settings.inputs) {
    const auto [tracks, video] = outputs_of(settings, input);
    const auto [other, is_new] = input_of.emplace(tracks, input);
    require(is_new, other->second.string(), " and ", input.string(), " would both write ",
            tracks.string(), "; give one another name, as by a link");
    paths.insert(paths.end(), {tracks, video});
  }
  OutputGuard guard(paths);
  for (const fs::path& file : settings.detector.detections) guard.protect(file);
  guard.protect(fs::path(settings.detector.model));
  return guard;
}

/// One input on its way through the tracker.
struct Camera {
  Camera(const Settings& settings, int number, const OutputGuard& guard)
      : source(number),
        outputs(outputs_of(settings, settings.inputs[number])),
        footage(settings.inputs[number], guard,
                std::max(decoder_count() / static_cast<int>(settings.inputs.size()), 1)),
        detector(settings.detector, number, footage.images()),
        recorder(outputs.tracks, {io::Format::mot}, outputs.video, footage.fps()) {}

  /// Appends its next frame, if it has one.
  void read(std::vector<mot::Input>& inputs) {
    if (ended) return;
    frame = footage.frames().next();
    ended = frame == nullptr;
    if (!ended) inputs.emplace_back(source, *frame).detections = detector.detect(*frame, frames);
  }

  /// Writes those of the batch's tracks that are its own.
  void write(const std::vector<mot::Track>& tracks) {
    if (ended) return;
    std::vector<Result> own;
    for (const mot::Track& track :
         std::ranges::equal_range(tracks, source, {}, &mot::Track::source)) {
      own.push_back({track.id, track.box, track.angle, track.detection < 0 ? track.confidence : 1});
    }
    recorder.write(*frame, frames++, own);
  }

  void close() {
    recorder.close();
    warn_if_cut_short(frames, footage.frames().size(), outputs.tracks);
    detector.warn_of_rows_past(frames);
  }

  int source;
  Outputs outputs;
  Footage footage;
  Detector detector;
  Recorder recorder;
  const cv::Mat* frame = nullptr;
  std::size_t frames = 0;
  bool ended = false;
};

}  // namespace

void run_mot(const Arguments& arguments) {
  const Settings settings = parse_settings(arguments);
  const OutputGuard guard = guard_outputs(settings);
  std::deque<Camera> cameras;
  std::size_t longest = 0;
  for (int i = 0; i < std::ssize(settings.inputs); ++i) {
    longest = std::max(longest, cameras.emplace_back(settings, i, guard).footage.frames().size());
  }
  mot::Tracker tracker(settings.options);

  defer_interrupts();
  std::size_t frame = 1;
  for (Progress progress(longest, !io::is_standard_output(settings.output)); !interrupted();
       progress.advance(), ++frame) {
    std::vector<mot::Input> inputs;
    for (Camera& camera : cameras) camera.read(inputs);
    if (inputs.empty()) break;
    try {
      const std::vector<mot::Track>& tracks = tracker.update(inputs);
      for (Camera& camera : cameras) camera.write(tracks);
    } catch (const InvalidArgument& error) {
      io::fail("frame ", frame, ": ", error.what());  // bad data, not misuse
    }
  }
  for (Camera& camera : cameras) camera.close();
  if (tracker.skipped_detections() > 0) {
    warn(text("detections that are empty, not finite or wholly outside the frame were skipped: ",
              tracker.skipped_detections()));
  }
}

}  // namespace kcf::apps
