// What each part of `standard` adds to its accuracy, and where its time goes on one core.
//
//   parts_benchmark SEQUENCES

#include <hwy/targets.h>

#include <exception>
#include <utility>

#include "datasets/score.hpp"
#include "engine/cpu/stages.hpp"
#include "track/box.hpp"
#include "tracking/clip.hpp"
#include "tracking/report.hpp"

namespace kcf::benchmark {
namespace {

struct Variant {
  std::string name;
  void (*change)(Recipe&);
  std::int64_t instructions = 0;  ///< One of Highway's targets, or 0 for the best.
  std::vector<Score> scores{};
  double time = 0;
  std::array<double, static_cast<int>(Phase::train) + 1> phase_times{};
};

void run(Variant& variant, const Clip& clip) {
  const auto& [name, frames, labels] = clip;
  hwy::SetSupportedTargetsForTest(variant.instructions);
  Recipe recipe;
  variant.change(recipe);
  FftWorkspace workspace(recipe, 1, Memory::host, [] { return make_fft(Backend::cpu); });
  Matrix<float> model({static_cast<int>(model_floats(recipe))});
  const Vec2 size = extent_of(frames[0].size());
  const Pose first = checked_pose(clip.box(0), size);
  Job job{first_state(recipe, first, size), model.data()};
  std::vector<Label> boxes;
  for (const cv::Mat& frame : frames) {
    job.image = view_of(frame);
    Phase phase{};
    auto since = std::chrono::steady_clock::now();
    const auto on_phase = [&](Phase next) {
      const auto now = std::chrono::steady_clock::now();
      const double time = std::chrono::duration<double>(now - std::exchange(since, now)).count();
      variant.phase_times[static_cast<int>(std::exchange(phase, next))] += time;
      variant.time += time;
    };
    run_on_cpu(boxes.empty() ? Operation::start : Operation::track, job, workspace, on_phase);
    on_phase(phase);
    boxes.emplace_back(result_of(0, job.state).box);
  }
  variant.scores.push_back(kcf::score(labels, boxes));
}

/// The smallest and the largest change in AUC when a quarter of the sequences is left out.
std::string spread(const Variant& variant, const Variant& base) {
  std::array<double, 4> changes{};
  for (std::size_t fold = 0; fold < changes.size(); ++fold) {
    double kept = 0;
    for (std::size_t i = 0; i < base.scores.size(); ++i) {
      if (i / 2 % changes.size() == fold) continue;
      changes[fold] += variant.scores[i].auc() - base.scores[i].auc();
      ++kept;
    }
    changes[fold] /= kept;
  }
  return cv::format("%+.3f to %+.3f", std::ranges::min(changes), std::ranges::max(changes));
}

void print_phases(const Variant& variant) {
  const auto of = [&](Phase phase) {
    return 100 * variant.phase_times[static_cast<int>(phase)] / variant.time;
  };
  std::printf(
      "Percent of the time: describe %.0f, correlate %.0f, locate %.0f, measure %.0f, learn %.0f, "
      "train %.0f\n",
      of(Phase::describe_search) + of(Phase::describe_box), of(Phase::correlate), of(Phase::locate),
      of(Phase::measure), of(Phase::learn), of(Phase::train));
}

void compare(const std::filesystem::path& root) {
  std::vector<Variant> variants{
      {"standard", [](Recipe&) {}},
      {"without the colour score", [](Recipe& r) { r.colour.weight = 0; }},
      {"without the colour mask", [](Recipe& r) { r.colour.mask = r.colour.first_mask = 0; }},
      {"without the colour channels' gain", [](Recipe& r) { r.features.chroma_gain = 1; }},
      {"without the noise floor", [](Recipe& r) { r.features.noise_floor = 1; }},
      {"without the scale filter", [](Recipe& r) { r.scale_filter.axes = 0; }},
      {"without the peak's reliability", [](Recipe& r) { r.reliability_power = 0; }},
      {"without the motion prior",
       [](Recipe& r) { r.window.velocity_prediction = r.window.displacement_penalty = 0; }},
      {"never lost", [](Recipe& r) { r.lost_threshold = 0; }},
      {"with rotation", [](Recipe& r) { r.scale_filter.axes = 3; }}};
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    variants.push_back({std::string("on ") + hwy::TargetName(target), [](Recipe&) {}, target});
  }
  variants.erase(variants.end() - std::ssize(hwy::SupportedAndGeneratedTargets()));  // The best.
  double steps = 0;
  for_each_clip(root, [&](const Clip& forwards) {
    for (const Clip& clip : {forwards, forwards.reversed()}) {
      if (!clip.labels[0]) continue;
      for (Variant& variant : variants) run(variant, clip);
      steps += clip.size();
    }
  });
  hwy::SetSupportedTargetsForTest(0);
  std::printf("One thread (%s), each sequence forwards and backwards\n", cpu_instruction_set());
  const double auc = kcf::mean(variants[0].scores).auc();
  for (const Variant& variant : variants) {
    const double own = kcf::mean(variant.scores).auc();
    report(variant.name, cv::format("AUC %.3f, %.0f us", own, 1e6 * variant.time / steps),
           cv::format("%+.3f (%s), %.2fx the time", own - auc, spread(variant, variants[0]).c_str(),
                      variant.time / variants[0].time));
  }
  print_phases(variants[0]);
}

}  // namespace
}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: parts_benchmark SEQUENCES");
  kcf::benchmark::compare(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "parts_benchmark: %s\n", error.what());
  return 1;
}
