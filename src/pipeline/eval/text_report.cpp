#include <algorithm>

#include "core/numbers.hpp"
#include "core/text.hpp"
#include "pipeline/eval/report.hpp"

namespace kcf {
namespace {

constexpr const char* kUnknown = "-";

void append_figures(const Tally& tally, std::vector<std::string>& row) {
  const Score score = tally.score();
  row.insert(row.end(), {fixed(score.auc(), 3), fixed(score.precision(), 3),
                         tally.timing.updates > 0 ? fixed(tally.timing.fps(), 0) : kUnknown});
}

std::string percent(const std::optional<double>& share) {
  return share ? fixed(100 * *share, 1) + "%" : kUnknown;
}

Table sequence_table(const Evaluation& evaluation) {
  Table table{{""}, {"Sequence"}};
  for (const Contender& contender : evaluation.contenders) {
    table[0].insert(table[0].end(), {contender.name, "", ""});
    table[1].insert(table[1].end(), {"AUC", "Precision", "fps"});
  }
  for (const Clip& clip : evaluation.clips) {
    table.push_back({clip.name});
    for (const Tally& tally : clip.tallies) append_figures(tally, table.back());
  }
  return table;
}

}  // namespace

Table summary_table(const Evaluation& evaluation) {
  Table table{
      {"Tracker", "AUC", "Precision", "fps", "Confidence ROC", "Lost on good", "Lost on bad"}};
  for (std::size_t i = 0; i < evaluation.contenders.size(); ++i) {
    const Tally total = evaluation.total(i);
    const std::optional<double> roc_area = total.confidence.roc_area();
    std::vector<std::string>& row = table.emplace_back(1, evaluation.contenders[i].name);
    append_figures(total, row);
    row.insert(row.end(),
               {roc_area ? fixed(*roc_area, 3) : kUnknown, percent(total.confidence.lost_on_good()),
                percent(total.confidence.lost_on_bad())});
  }
  return table;
}

std::string describe_runs(const Evaluation& evaluation) {
  const std::size_t count = evaluation.clips.size();
  return text("Mean of ", count, count == 1 ? " sequence" : " sequences",
              evaluation.starts > 1 ? text(", ", evaluation.starts, " starts each") : "",
              evaluation.reversed ? ", forwards and backwards" : "");
}

std::string text_report(const Evaluation& evaluation) {
  return text(aligned(sequence_table(evaluation)), "\n", describe_runs(evaluation), ":\n",
              aligned(summary_table(evaluation)));
}

}  // namespace kcf
