#pragma once

#include <filesystem>
#include <set>

#include "apps/command_line.hpp"
#include "apps/program.hpp"
#include "files/data_error.hpp"
#include "files/file.hpp"
#include "pipeline/eval/evaluation.hpp"

// What `kcf eval` does alike for one target and, with `--mot`, for many.

namespace kcf::apps {

void run_mot_eval(const Arguments& arguments);

/// The value of `--results`.
Contender parse_results(const std::string& word);

/// The name in `NAME=FLAGS`. It may become a folder's.
std::string name_of_run(const std::string& word);

/// Has `line` parse those flags, and calls `take`. Errors name the run.
void parse_run(const std::string& word, const CommandLine& line, const std::function<void()>& take);

template <typename Contenders>
void require_distinct_names(const Contenders& contenders) {
  std::set<std::string> names;
  for (const auto& contender : contenders) {
    require(names.insert(contender.name).second, "two trackers are called ", contender.name,
            "; name results as NAME=DIR");
  }
}

struct Reports {
  /// It must stay in place until `line` has parsed.
  void add_flags_to(CommandLine& line);

  /// Prints the table, unless a report goes to standard output.
  template <typename AnyEvaluation>
  void write(const AnyEvaluation& evaluation) const {
    // Standard output comes last, since its reader may have left.
    std::string printed;
    const auto put = [&](const std::filesystem::path& path, const std::string& report) {
      if (!io::is_standard_output(path)) return io::write_file(path, report);
      printed += report;
    };
    if (!json.empty()) put(json, json_report(evaluation));
    if (!html.empty()) put(html, html_report(evaluation));
    print(printed.empty() ? text_report(evaluation) : printed);
  }

  std::filesystem::path json;
  std::filesystem::path html;
};

/// Calls `write` if any sequence was scored.
/// @throws DataError if any was left out.
template <typename AnyEvaluation>
void conclude(const AnyEvaluation& evaluation, const std::function<void()>& write) {
  for (const std::string& problem : evaluation.problems) warn(problem);
  if (interrupted()) warn(text("interrupted after ", evaluation.clips.size(), " sequences"));
  if (!evaluation.clips.empty()) write();
  if (!evaluation.problems.empty()) {
    io::fail(evaluation.problems.size(),
             " of the sequences could not be scored, and were left out");
  }
}

}  // namespace kcf::apps
