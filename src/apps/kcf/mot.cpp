#include <deque>
#include <filesystem>
#include <limits>
#include <map>
#include <thread>
#include <utility>

#include "apps/kcf/detector.hpp"
#include "apps/kcf/subcommands.hpp"
#include "apps/playback.hpp"
#include "apps/progress.hpp"
#include "apps/recorder.hpp"
#include "apps/tracker_flags.hpp"
#include "core/cores.hpp"
#include "core/text.hpp"
#include "datasets/output_guard.hpp"
#include "files/data_error.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "kcf/mot.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIntroduction =
    "Examples:\n"
    "  kcf mot MOT17-04 --detections MOT17-04/det/det.txt -o tracks.txt\n"
    "  kcf mot street.avi --model pedestrians.xml --every 5 -o tracks.txt --video_out=tracks.avi\n"
    "  kcf mot door.mp4 yard.mp4 --detections door.txt --detections yard.txt -o tracks\n"
    "  kcf mot rtsp://door/main rtsp://yard/main --model pedestrians.xml --format csv -o all.csv\n"
    "\n"
    "Usage: kcf mot INPUT... -o FILE, with --detections or --model. An input is a sequence's\n"
    "folder, a video, a URL or a camera.\n"
    "Writes frame,id,x,y,w,h,confidence,-1,-1,-1 for each track that is not lost. Frames and ids\n"
    "count from 1. Several inputs go through as one batch; -o is then a folder, which gets\n"
    "NAME.txt for each, or one CSV file.\n";

struct Settings {
  Arguments inputs;
  VideoOptions video;
  fs::path output;
  io::Format format = io::Format::mot;
  fs::path video_out;
  DetectorSettings detector;
  mot::Options options;

  bool is_csv() const { return format == io::Format::csv; }
};

io::Format parse_track_format(std::string_view name) {
  require(name == "mot" || name == "csv", "expected mot or csv, got ", io::excerpt(name));
  return io::parse_format(name);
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
  line.value("format", "NAME", "mot (the default), or csv with times, sources, classes and scores",
             [&](const auto& name) { settings.format = parse_track_format(name); });
  add_video_out_flag(line, settings.video_out);
  line.flag("debug", "say where frames are decoded, and why",
            [&] { settings.video.explain = true; });
  add_video_flags(line, settings.video);
  add_detector_flags(line, detector);
  line.section("Tracks");
  tracker.add_track_flags_to(line);
  line.section("Tracker");
  add_preset_flag(line, preset);
  tracker.add_to(line);

  const Arguments inputs = line.parse(arguments);
  require(!inputs.empty(), "a sequence or video is needed; see kcf mot --help");
  require(!settings.output.empty(), "-o FILE is needed; see kcf mot --help");
  require(detector.detections.empty() != detector.model.empty(),
          "either --detections or --model is needed; see kcf mot --help");
  require(!detector.model.empty() || !detector.every, "--every would need --model");
  require(!detector.model.empty() || detector.detections.size() == inputs.size(),
          "--detections is needed once for each input, but the inputs are ", inputs.size(),
          " and the files ", detector.detections.size(),
          "; attach a value, as in --video_out=FILE");
  require(inputs.size() == 1 || settings.is_csv() ||
              (settings.output != "-" && settings.output.extension() != ".csv"),
          "several inputs need a folder for -o, or --format csv");
  settings.inputs = inputs;
  settings.options = tracker.options(preset);
  detector.cascade.backend = settings.options.filter.backend;
  detector.cascade.threads = settings.options.filter.threads;
  const Options& filter = settings.options.filter;
  decode_for(filter.backend, filter.device, settings.video);
  if (inputs.size() > 1)
    settings.video.threads = std::max(usable_cores() / static_cast<int>(inputs.size()), 1);
  return settings;
}

/// Where an input's tracks and its video go.
struct Outputs {
  fs::path tracks;
  fs::path video;
};

Outputs outputs_of(const Settings& settings, const std::string& input) {
  if (settings.inputs.size() == 1) return {settings.output, settings.video_out};
  const bool shared = std::ranges::count(settings.inputs, input_name(input), input_name) > 1;
  const std::string name = shared ? long_input_name(input) : input_name(input);
  fs::path video = settings.video_out;
  if (!video.empty()) {
    video.replace_filename(video.stem().string() + "-" + name + video.extension().string());
  }
  return {settings.is_csv() ? settings.output : settings.output / (name + ".txt"), video};
}

io::OutputGuard guard_outputs(const Settings& settings) {
  std::map<fs::path, std::string> input_of;
  std::vector<fs::path> paths;
  const auto claim = [&](const fs::path& path, const std::string& input) {
    const auto [other, is_new] = input_of.emplace(path, input);
    require(is_new || path.empty(), other->second, " and ", input, " would both write ",
            path.string(), "; give one another name, as by a link");
    paths.push_back(path);
  };
  if (settings.is_csv()) paths.push_back(settings.output);
  for (const std::string& input : settings.inputs) {
    const auto [tracks, video] = outputs_of(settings, input);
    if (!settings.is_csv()) claim(tracks, input);
    claim(video, input);
  }
  io::OutputGuard guard(paths);
  for (const fs::path& file : settings.detector.detections) guard.protect(file);
  guard.protect(fs::path(settings.detector.model));
  return guard;
}

/// One input on its way through the tracker.
class Camera {
 public:
  /// Its tracks go to `shared`, if there is one.
  Camera(const Settings& settings, int source, const io::OutputGuard& guard,
         std::optional<BoxesFile>& shared)
      : source_(source),
        is_csv_(settings.is_csv()),
        outputs_(outputs_of(settings, settings.inputs[source])),
        playback_(settings.inputs[source], guard, settings.video),
        detector_(settings.detector, source, playback_.images()),
        boxes_(shared ? *shared : own_boxes_.emplace(outputs_.tracks, "")),
        video_(annotated_video(outputs_.video, settings.format)) {}

  std::size_t size() const { return playback_.footage().size(); }
  bool has_ended() const { return ended_; }

  /// What ended it early, or nothing.
  const std::string& failure() const { return failure_; }

  /// Appends its next frame, if it has one. A file is waited for, so that runs repeat.
  void read(std::vector<mot::Input>& inputs) {
    picture_.reset();
    io::Footage& footage = playback_.footage();
    if (ended_ || (footage.is_live() && !footage.ready({}))) return;
    try {
      picture_ = await_picture(footage);
    } catch (const DataError& error) {
      failure_ = error.what();
    }
    ended_ = !picture_;
    if (ended_) return;
    mot::Input& input = inputs.emplace_back(source_, *picture_);
    input.detections = detector_.detect(*picture_);
    has_detections_ |= input.detections && !input.detections->empty();
  }

  /// Writes those of the batch's tracks that are its own.
  void write(const std::vector<mot::Track>& tracks) {
    if (!picture_) return;
    const std::span<const mot::Track> own(
        std::ranges::lower_bound(tracks, source_, {}, &mot::Track::source),
        std::ranges::upper_bound(tracks, source_, {}, &mot::Track::source));
    has_tracks_ |= !own.empty();
    std::vector<Result> results;
    for (const mot::Track& track : own) {
      results.push_back(
          {track.id, track.box, track.angle, track.detection < 0 ? track.confidence : 1});
    }
    if (video_) video_->write(*picture_, results);
    boxes_.write(is_csv_ ? io::track_csv_lines(picture_->index, own, picture_->time)
                         : io::ResultStyle{io::Format::mot}.lines(picture_->index, results));
    frames_ = picture_->index + 1;
  }

  void close() {
    if (own_boxes_) own_boxes_->close();
    if (video_) video_->close();
    if (!failure_.empty()) return;
    warn_if_interrupted(frames_, boxes_.path());
    detector_.warn_of_rows_past(frames_);
    if (has_tracks_) return;
    warn(text("input ", source_ + 1, " gave no tracks: ",
              has_detections_ ? "if its detector's scores are low, set --start-score"
                              : "it has no detections"));
  }

 private:
  int source_;
  bool is_csv_;
  Outputs outputs_;
  Playback playback_;
  Detector detector_;
  std::optional<BoxesFile> own_boxes_;
  BoxesFile& boxes_;
  std::optional<VideoWriter> video_;
  std::optional<Picture> picture_;
  std::size_t frames_ = 0;
  bool ended_ = false;
  bool has_detections_ = false;
  bool has_tracks_ = false;
  std::string failure_;
};

/// The next frames of the cameras that have one. A camera that fails leaves the others running.
std::vector<mot::Input> read_batch(std::deque<Camera>& cameras, mot::Tracker& tracker) {
  std::vector<mot::Input> inputs;
  for (int source = 0; source < std::ssize(cameras); ++source) {
    Camera& camera = cameras[source];
    const bool had_ended = camera.has_ended();
    camera.read(inputs);
    if (had_ended || !camera.has_ended()) continue;
    tracker.remove_source(source);
    if (cameras.size() > 1 && !camera.failure().empty()) warn(camera.failure());
  }
  return inputs;
}

void fail_if_any_failed(const std::deque<Camera>& cameras) {
  const auto failed =
      std::ranges::count_if(cameras, [](const Camera& one) { return !one.failure().empty(); });
  if (failed == 0) return;
  if (cameras.size() == 1) io::fail(cameras.front().failure());
  io::fail(failed, " of the ", cameras.size(), " inputs could not be read to the end");
}

}  // namespace

void run_mot(const Arguments& arguments) {
  constexpr std::chrono::milliseconds kIdlePause(2);
  const Settings settings = parse_settings(arguments);
  const io::OutputGuard guard = guard_outputs(settings);
  std::optional<BoxesFile> csv;
  if (settings.is_csv()) csv.emplace(settings.output, io::track_csv_heading());
  mot::Tracker tracker(settings.options);
  std::deque<Camera> cameras;
  std::size_t longest = 0;
  for (int i = 0; i < std::ssize(settings.inputs); ++i) {
    longest = std::max(longest, cameras.emplace_back(settings, i, guard, csv).size());
  }

  defer_interrupts();
  std::size_t frame = 1;
  for (Progress progress(longest, !io::is_standard_output(settings.output));
       !interrupted() && !std::ranges::all_of(cameras, &Camera::has_ended);) {
    const std::vector<mot::Input> inputs = read_batch(cameras, tracker);
    if (inputs.empty()) {
      std::this_thread::sleep_for(kIdlePause);
      continue;
    }
    try {
      const std::vector<mot::Track>& tracks = tracker.update(inputs);
      for (Camera& camera : cameras) camera.write(tracks);
    } catch (const InvalidArgument& error) {
      io::fail("frame ", frame, ": ", error.what());  // bad data, not misuse
    }
    progress.advance();
    ++frame;
  }
  for (Camera& camera : cameras) camera.close();
  if (csv) csv->close();
  if (tracker.skipped_detections() > 0) {
    warn(text("detections that are empty, not finite or wholly outside the frame were skipped: ",
              tracker.skipped_detections()));
  }
  fail_if_any_failed(cameras);
}

}  // namespace kcf::apps
