#pragma once

#include <string>
#include <vector>

#include "pipeline/eval/evaluation.hpp"
#include "pipeline/eval/report_parts.hpp"

namespace kcf {

/// A row per contender, over all clips.
Table summary_table(const Evaluation& evaluation);

/// What was run, in a few words.
std::string describe_runs(const Evaluation& evaluation);

std::string text_report(const Evaluation& evaluation);
std::string json_report(const Evaluation& evaluation);

/// One page that needs no other file. Reads the frames in which tracking failed.
std::string html_report(const Evaluation& evaluation);

}  // namespace kcf
