#include <nlohmann/json.hpp>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "pipeline/eval/mot_evaluation.hpp"
#include "pipeline/eval/report_parts.hpp"
#include "pipeline/eval/svg_plot.hpp"

namespace kcf {
namespace {

using Json = nlohmann::ordered_json;

/// A row of a contender's table. All but the switches are in percent.
struct Figures {
  std::string name;
  std::array<double, 5> scores{};
  double switches = 0;
};

constexpr std::array kHeadings{"HOTA", "MOTA", "IDF1", "DetA", "AssA"};
constexpr std::array kKeys{"hota", "mota", "idf1", "deta", "assa"};

Figures figures_of(const std::string& name, const MotTally& tally) {
  return {name,
          {100 * tally.mean(&MotTally::hota), 100 * tally.mota(), 100 * tally.idf1(),
           100 * tally.mean(&MotTally::detection), 100 * tally.mean(&MotTally::association)},
          tally.switches};
}

/// Those of each sequence, their mean, and the pooled ones.
std::vector<Figures> figures_of(const MotEvaluation& evaluation, std::size_t contender) {
  std::vector<Figures> rows;
  Figures mean{"Mean"};
  const auto count = static_cast<double>(evaluation.clips.size());
  for (const MotClip& clip : evaluation.clips) {
    const Figures& own = rows.emplace_back(figures_of(clip.name, clip.outcomes[contender].tally));
    for (std::size_t i = 0; i < own.scores.size(); ++i) mean.scores[i] += own.scores[i] / count;
    mean.switches += own.switches / count;
  }
  rows.insert(rows.end(), {mean, figures_of("Pooled", evaluation.pooled(contender))});
  return rows;
}

Table table_of(const std::string& corner, const std::vector<Figures>& rows) {
  Table table{{corner}};
  table[0].insert(table[0].end(), kHeadings.begin(), kHeadings.end());
  table[0].emplace_back("Switches");
  for (const auto& [name, scores, switches] : rows) {
    std::vector<std::string>& cells = table.emplace_back(1, name);
    for (const double score : scores) cells.push_back(fixed(score, 2));
    cells.push_back(fixed(switches, 0));
  }
  return table;
}

Json json_of(const Figures& figures) {
  Json object{{"name", figures.name}};
  for (std::size_t i = 0; i < kKeys.size(); ++i) object[kKeys[i]] = figures.scores[i];
  object["switches"] = figures.switches;
  return object;
}

std::string curves(const MotEvaluation& evaluation, const char* title,
                   double (MotTally::*score)(int) const) {
  SvgPlot plot({470, 320}, 1, "Overlap threshold", title);
  std::string legend;
  for (std::size_t i = 0; i < evaluation.contenders.size(); ++i) {
    const MotTally tally = evaluation.pooled(i);
    std::vector<double> values(MotTally::kLevels + 2, NAN);
    for (int level = 0; level < MotTally::kLevels; ++level)
      values[level + 1] = (tally.*score)(level);
    plot.add_curve(values, css_colour(i));
    legend += text("<span>", coloured_name(i, evaluation.contenders[i].name), " <b>",
                   fixed(100 * tally.mean(score), 2), "</b></span>");
  }
  return text("<section><h3>", title, ", pooled</h3><div class='legend'>", legend, "</div>",
              plot.markup(), "</section>");
}

}  // namespace

std::string text_report(const MotEvaluation& evaluation) {
  std::string report;
  for (std::size_t i = 0; i < evaluation.contenders.size(); ++i) {
    report += text(i > 0 ? "\n" : "",
                   aligned(table_of(evaluation.contenders[i].name, figures_of(evaluation, i))));
  }
  return report;
}

std::string json_report(const MotEvaluation& evaluation) {
  Json trackers = Json::array();
  for (std::size_t i = 0; i < evaluation.contenders.size(); ++i) {
    const MotContender& contender = evaluation.contenders[i];
    const std::vector<Figures> rows = figures_of(evaluation, i);
    const std::size_t count = evaluation.clips.size();
    Json tracker{{"name", contender.name},
                 {"flags", contender.results.empty() ? Json(contender.flags) : Json()},
                 {"mean", json_of(rows[count])},
                 {"pooled", json_of(rows[count + 1])}};
    for (std::size_t k = 0; k < count; ++k) tracker["sequences"].push_back(json_of(rows[k]));
    trackers.push_back(std::move(tracker));
  }
  const Json report{
      {"dataset", evaluation.dataset}, {"left_out", evaluation.problems}, {"trackers", trackers}};
  // File names need not be UTF-8.
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string html_report(const MotEvaluation& evaluation) {
  std::vector<Figures> means;
  std::string details;
  for (std::size_t i = 0; i < evaluation.contenders.size(); ++i) {
    const std::string name = coloured_name(i, evaluation.contenders[i].name);
    std::vector<Figures> rows = figures_of(evaluation, i);
    for (Figures& row : rows) row.name = escaped(row.name);
    means.emplace_back(rows[evaluation.clips.size()]).name = name;
    details += table_markup(table_of(name, rows));
  }
  return text(page_start(evaluation.dataset,
                         "The mean gives each sequence the same weight. Pooled figures count all "
                         "boxes together.",
                         evaluation.problems),
              table_markup(table_of("Mean", means)), "<div class='pair'>",
              curves(evaluation, "Detection", &MotTally::detection),
              curves(evaluation, "Association", &MotTally::association),
              "</div>\n<h2>By sequence</h2>\n", details, kPageEnd);
}

}  // namespace kcf
