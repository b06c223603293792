#include <algorithm>
#include <map>
#include <set>

#include "apps/kcf/eval_common.hpp"
#include "apps/kcf/subcommands.hpp"
#include "apps/playback.hpp"
#include "apps/progress.hpp"
#include "apps/tracker_flags.hpp"
#include "core/cores.hpp"
#include "core/limits.hpp"
#include "datasets/dataset.hpp"
#include "datasets/output_guard.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/result_format.hpp"
#include "files/data_error.hpp"
#include "files/file.hpp"
#include "files/limits.hpp"
#include "files/lines.hpp"
#include "pipeline/eval/report.hpp"

namespace kcf::apps {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIntroduction = R"(Examples:
  kcf eval OTB100
  kcf eval OTB100 --preset classic,standard,accurate --html report.html
  kcf eval OTB100 --starts 5 --reverse --json scores.json
  kcf eval OTB100 --preset standard --results CSRT=results/csrt
  kcf eval OTB100 --preset standard --run 'searching=--long-term --fit=160'
  kcf eval MOT17/train --mot

Usage: kcf eval DATASET, where DATASET holds sequences in any layout that kcf_vot reads.
For many objects with a detector, see kcf eval --mot --help.
)";

struct Request {
  Evaluation evaluation;
  std::map<std::string, std::size_t> first_frames;
  std::string columns;
  int jobs = usable_cores();
  Reports reports;
  fs::path output;
  io::Format format = io::Format::otb;
};

/// The options of a `--run`, whose own flags come after the `common` ones.
mot::Options options_of_run(const std::string& word, TrackerFlags common) {
  Preset preset = Preset::standard;
  CommandLine line("kcf eval", "--run NAME=FLAGS takes these flags:\n");
  add_preset_flag(line, preset);
  common.add_to(line);
  mot::Options options;
  parse_run(word, line, [&] { options = common.options(preset); });
  return options;
}

void add_first_frame(const std::string& word, Request& request) {
  const std::size_t equals = word.rfind('=');
  require(equals != std::string::npos, "expected SEQUENCE=N, got ", io::excerpt(word));
  request.first_frames[word.substr(0, equals)] =
      parse_integer(word.substr(equals + 1), 1, io::kMaxFrames);
}

void check_contenders(const Evaluation& evaluation) {
  require_distinct_names(evaluation.contenders);
  for (const Contender& contender : evaluation.contenders) {
    require(contender.options || (evaluation.starts == 1 && !evaluation.reversed),
            "--results holds one forward run, so it cannot go with --starts or --reverse");
  }
}

/// All trackers see the same frames, so a GPU decodes them only if they all run on it.
void choose_decoder(const std::vector<Contender>& contenders, VideoOptions& reading) {
  std::set<std::pair<Backend, int>> places;
  for (const auto& [name, options, results, flags] : contenders) {
    if (!options) continue;
    places.emplace(options->backend == Backend::cufft ? Backend::cuda : options->backend,
                   options->device);
  }
  const auto [backend, device] = places.size() == 1 ? *places.begin() : std::pair(Backend::cpu, 0);
  decode_for(backend, device, reading);
}

Request parse_request(const Arguments& arguments) {
  Request request;
  Evaluation& evaluation = request.evaluation;
  std::vector<Contender>& contenders = evaluation.contenders;
  const auto add_presets = [&](const std::string& names) {
    for (const std::string_view name : io::split_at(names, ',')) {
      contenders.push_back({std::string(name), Options(parse_preset(name)), {}});
    }
  };
  std::map<std::size_t, std::string> runs;  // by contender
  TrackerFlags tracker;
  CommandLine line("kcf eval", kIntroduction);
  line.value("preset", "NAME,...", "presets to run; standard, unless there is --run or --results",
             add_presets);
  line.value("run", "NAME=FLAGS", "also run the tracker with these flags; repeat it for others",
             [&](const auto& word) {
               runs[contenders.size()] = word;
               contenders.push_back({name_of_run(word), {}, {}});
             });
  line.value("results", "[NAME=]DIR", "score DIR/<sequence>.txt; repeat it for several trackers",
             [&](const auto& word) { contenders.push_back(parse_results(word)); });
  line.value("starts", "N", "average over N starts: the label, and boxes a pixel off it",
             [&](const auto& n) { evaluation.starts = parse_integer(n, 1, 25); });
  line.flag("reverse", "also run each sequence backwards", [&] { evaluation.reversed = true; });
  line.value("first-frame", "SEQUENCE=N", "as in kcf_vot, for one sequence; repeat it for others",
             [&](const auto& word) { add_first_frame(word, request); });
  line.value("j,jobs", "N",
             "threads, each with a sequence or a share of one; by default one per core",
             [&](const auto& n) { request.jobs = parse_integer(n, 1, kMaxThreads); });
  add_columns_flag(line, request.columns);
  add_decoder_flag(line, evaluation.reading);
  line.section("Output");
  request.reports.add_flags_to(line);
  line.value("o,output", "DIR", "write the boxes to DIR/<name>/<sequence>.txt",
             [&](const auto& path) { request.output = path; });
  line.value("format", "NAME", "of those files: otb (the default), or csv as <sequence>.csv",
             [&](const auto& name) {
               require(name == "otb" || name == "csv", "expected otb or csv, got ",
                       io::excerpt(name));
               request.format = io::parse_format(name);
             });
  line.section("Tracker");
  tracker.add_to(line);

  const Arguments words = line.parse(arguments);
  require(words.size() == 1, "eval takes one data set's folder; see kcf eval --help");
  require(request.format != io::Format::csv || !request.output.empty(), "--format needs -o DIR");
  evaluation.dataset = words[0];
  if (contenders.empty()) add_presets(to_string(Preset::standard));
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    if (!contenders[i].results.empty()) continue;
    const mot::Options options = runs.contains(i)
                                     ? options_of_run(runs[i], tracker)
                                     : tracker.options(contenders[i].options->preset());
    contenders[i].options = options.filter;
    contenders[i].flags = TrackerFlags::of(options);
  }
  check_contenders(evaluation);
  choose_decoder(contenders, evaluation.reading);
  return request;
}

std::vector<io::SequenceFiles> find_sequences(const Request& request) {
  std::vector<io::SequenceFiles> sequences = io::find_dataset(request.evaluation.dataset);
  for (io::SequenceFiles& files : sequences) files.columns = request.columns;
  for (const auto& first_frame : request.first_frames) {
    const auto named = std::find_if(sequences.begin(), sequences.end(), [&](const auto& files) {
      return files.name == first_frame.first;
    });
    require(named != sequences.end(), "--first-frame: no sequence is called ", first_frame.first);
    named->first_frame = first_frame.second;
  }
  return sequences;
}

// Calls `visit` with the path, the clip and the contender of each file that --output asks for.
template <typename Visit>
void for_each_box_file(const Request& request, const Visit& visit) {
  const std::vector<Contender>& contenders = request.evaluation.contenders;
  for (std::size_t i = 0; i < contenders.size() && !request.output.empty(); ++i) {
    if (!contenders[i].options) continue;
    for (const Clip& clip : request.evaluation.clips) {
      fs::path path = clip.file_in(request.output / contenders[i].name);
      visit(request.format == io::Format::csv ? path.replace_extension(".csv") : path, clip, i);
    }
  }
}

void protect_inputs(const Request& request, const std::vector<io::SequenceFiles>& sequences) {
  std::vector<fs::path> outputs{request.reports.json, request.reports.html};
  for_each_box_file(request, [&](const fs::path& path, auto&&...) { outputs.push_back(path); });
  for (const fs::path& path : outputs) io::check_text_output(path);
  const io::OutputGuard guard(outputs);
  for (const io::SequenceFiles& files : sequences) guard.protect(files);
  for (const Clip& clip : request.evaluation.clips) guard.protect(clip.frames);
  for (const Contender& contender : request.evaluation.contenders) {
    if (contender.options) continue;
    for (const Clip& clip : request.evaluation.clips)
      guard.protect(clip.file_in(contender.results));
  }
}

std::string box_lines(const Clip& clip, std::size_t contender) {
  const io::ResultStyle style{io::Format::otb};
  std::string lines;
  for (std::size_t i = 0; i < clip.first; ++i) lines += style.lines(i, {});
  for (const Label& box : clip.boxes[contender])
    lines += style.region({.box = box.value_or(cv::Rect2d())}) + "\n";
  return lines;
}

std::string csv_lines(const Clip& clip, std::size_t contender) {
  const io::ResultStyle style{io::Format::csv};
  std::string lines = style.heading();
  for (std::size_t index = clip.first_image; const Result& result : clip.results[contender]) {
    lines += style.lines(index, {result}, static_cast<double>(index) / clip.fps);
    ++index;
  }
  return lines;
}

void write_reports(const Request& request) {
  const Evaluation& evaluation = request.evaluation;
  const auto lines_of = request.format == io::Format::csv ? csv_lines : box_lines;
  for_each_box_file(request, [&](const fs::path& path, const Clip& clip, std::size_t contender) {
    io::write_file(path, lines_of(clip, contender));
  });
  request.reports.write(evaluation);
}

}  // namespace

void run_eval(const Arguments& arguments) {
  if (std::ranges::count(arguments, "--mot") > 0) return run_mot_eval(arguments);
  Request request = parse_request(arguments);
  Evaluation& evaluation = request.evaluation;
  const std::vector<io::SequenceFiles> sequences = find_sequences(request);
  load_clips(sequences, evaluation);
  protect_inputs(request, sequences);

  defer_interrupts();
  if (evaluation.runs_a_tracker()) {
    std::size_t frames = 0;
    for (const Clip& clip : evaluation.clips)
      frames += clip.labels.size() * (evaluation.reversed ? 2 : 1);
    Progress progress(frames);
    run_trackers(request.jobs, evaluation, [&] {
      progress.advance();
      return !interrupted();
    });
  }
  conclude(evaluation, [&] { write_reports(request); });
}

}  // namespace kcf::apps
