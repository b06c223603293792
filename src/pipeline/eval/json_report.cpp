#include <nlohmann/json.hpp>

#include "pipeline/eval/report.hpp"

namespace kcf {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json figures(const std::string& name, const Tally& tally) {
  const Score score = tally.score();
  return {{"name", name},
          {"auc", score.auc()},
          {"precision", score.precision()},
          {"fps", tally.timing.updates > 0 ? Json(tally.timing.fps()) : Json()},
          {"confidence_roc", or_null(tally.confidence.roc_area())},
          {"lost_on_good", or_null(tally.confidence.lost_on_good())},
          {"lost_on_bad", or_null(tally.confidence.lost_on_bad())}};
}

}  // namespace

std::string json_report(const Evaluation& evaluation) {
  Json trackers = Json::array();
  for (std::size_t i = 0; i < evaluation.contenders.size(); ++i) {
    Json tracker = figures(evaluation.contenders[i].name, evaluation.total(i));
    const std::optional<Options>& options = evaluation.contenders[i].options;
    tracker["flags"] = options ? Json(evaluation.contenders[i].flags) : Json();
    for (const Clip& clip : evaluation.clips) {
      tracker["sequences"].push_back(figures(clip.name, clip.tallies[i]));
    }
    trackers.push_back(std::move(tracker));
  }
  const Json report{{"dataset", evaluation.dataset},
                    {"starts", evaluation.starts},
                    {"reversed", evaluation.reversed},
                    {"left_out", evaluation.problems},
                    {"trackers", trackers}};
  // File names need not be UTF-8.
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kcf
