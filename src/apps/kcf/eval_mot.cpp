#include <map>

#include "apps/kcf/eval_common.hpp"
#include "apps/playback.hpp"
#include "apps/progress.hpp"
#include "apps/tracker_flags.hpp"
#include "core/cores.hpp"
#include "core/limits.hpp"
#include "files/limits.hpp"
#include "pipeline/eval/mot_evaluation.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIntroduction = R"(Examples:
  kcf eval MOT17/train --mot
  kcf eval MOT17/train --mot --every 5 --run live= --run hindsight=--offline --html report.html
  kcf eval MOT17/train --mot --results ByteTrack=results/bytetrack

Usage: kcf eval DATASET --mot, where DATASET holds sequences in MOTChallenge's layout: gt/gt.txt,
and for a run also det/det.txt, and images or one video.
)";

/// The flags that set up one tracker.
struct RunFlags {
  /// It must stay in place until `line` has parsed.
  void add_to(CommandLine& line) {
    line.section("Tracks");
    line.value("every", "N", "take the detections of every Nth frame only",
               [this](const auto& n) { options.every = parse_integer(n, 1, io::kMaxFrames); });
    line.flag("offline", "look ahead", [this] { options.offline = true; });
    line.flag("boxes-only", "read no frames", [this] { boxes_only = true; });
    tracker.add_track_flags_to(line);
    line.section("Tracker");
    add_preset_flag(line, preset);
    tracker.add_to(line);
    add_decoder_flag(line, options.video);
  }

  MotContender contender(const std::string& name) const {
    MotContender made{name, {}, options, boxes_only};
    made.options.tracker = tracker.options(preset);
    const Options& filter = made.options.tracker.filter;
    decode_for(filter.backend, filter.device, made.options.video);
    made.options.video.threads = 1;  // for each job
    made.flags = TrackerFlags::of(made.options.tracker);
    if (options.every > 0) made.flags.push_back(text("--every=", options.every));
    if (options.offline) made.flags.emplace_back("--offline");
    return made;
  }

  Preset preset = Preset::standard;
  TrackerFlags tracker;
  PipelineOptions options;
  bool boxes_only = false;
};

/// A `--run`, whose own flags come after the common ones.
MotContender contender_of(const std::string& word, RunFlags flags) {
  CommandLine line("kcf eval", "--run NAME=FLAGS takes these flags:\n");
  flags.add_to(line);
  MotContender made;
  parse_run(word, line, [&] { made = flags.contender(name_of_run(word)); });
  return made;
}

struct Request {
  MotEvaluation evaluation;
  int jobs = usable_cores();
  Reports reports;
  fs::path output;
};

Request parse_request(const Arguments& arguments) {
  Request request;
  std::vector<MotContender>& contenders = request.evaluation.contenders;
  std::map<std::size_t, std::string> runs;  // by contender
  RunFlags common;
  CommandLine line("kcf eval", kIntroduction);
  line.flag("mot", "score many objects, by HOTA, MOTA, IDF1 and id switches", [] {});
  line.value("run", "NAME=FLAGS", "run the tracker with these flags; repeat it for others",
             [&](const auto& word) {
               runs[contenders.size()] = word;
               contenders.push_back({name_of_run(word), {}});
             });
  line.value("results", "[NAME=]DIR", "score DIR/<sequence>.txt; repeat it for several trackers",
             [&](const auto& word) {
               const Contender named = parse_results(word);
               contenders.push_back({named.name, named.results});
             });
  line.value("j,jobs", "N", "sequences to run at once; by default one per core",
             [&](const auto& n) { request.jobs = parse_integer(n, 1, kMaxThreads); });
  line.section("Output");
  request.reports.add_flags_to(line);
  line.value("o,output", "DIR", "write the tracks to DIR/<name>/<sequence>.txt",
             [&](const auto& path) { request.output = path; });
  common.add_to(line);

  const Arguments words = line.parse(arguments);
  require(words.size() == 1, "eval takes one data set's folder; see kcf eval --mot --help");
  request.evaluation.dataset = words[0];
  for (const auto& [index, word] : runs) contenders[index] = contender_of(word, common);
  if (contenders.empty()) contenders.push_back(common.contender(to_string(common.preset)));
  require_distinct_names(contenders);
  return request;
}

/// The files that --output asks for, each with its clip and its contender.
auto track_files(const Request& request) {
  std::vector<std::tuple<fs::path, const MotClip*, std::size_t>> files;
  const std::vector<MotContender>& contenders = request.evaluation.contenders;
  for (std::size_t i = 0; i < contenders.size() && !request.output.empty(); ++i) {
    if (!contenders[i].results.empty()) continue;
    for (const MotClip& clip : request.evaluation.clips)
      files.emplace_back(clip.file_in(request.output / contenders[i].name), &clip, i);
  }
  return files;
}

void protect_inputs(const Request& request) {
  std::vector<fs::path> outputs{request.reports.json, request.reports.html};
  for (const auto& file : track_files(request)) outputs.push_back(std::get<0>(file));
  for (const fs::path& path : outputs) io::check_text_output(path);
  const io::OutputGuard guard(outputs);
  for (const MotClip& clip : request.evaluation.clips) {
    guard.protect(clip.files);
    guard.protect(clip.detections());
    guard.protect(clip.footage());
    for (const MotContender& contender : request.evaluation.contenders) {
      if (!contender.results.empty()) guard.protect(clip.file_in(contender.results));
    }
  }
}

}  // namespace

void run_mot_eval(const Arguments& arguments) {
  Request request = parse_request(arguments);
  MotEvaluation& evaluation = request.evaluation;
  evaluation.load();
  protect_inputs(request);

  defer_interrupts();
  {
    const auto runs = static_cast<std::size_t>(
        std::ranges::count(evaluation.contenders, fs::path(), &MotContender::results));
    std::size_t frames = 0;
    for (const MotClip& clip : evaluation.clips)
      frames += runs * clip.files.length.value_or(clip.labels.size());
    Progress progress(frames, runs > 0);
    evaluation.run(request.jobs, [&] {
      progress.advance();
      return !interrupted();
    });
  }
  conclude(evaluation, [&] {
    for (const auto& [path, clip, contender] : track_files(request))
      io::write_file(path, clip->outcomes[contender].rows);
    request.reports.write(evaluation);
  });
}

}  // namespace kcf::apps
