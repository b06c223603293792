// Targets that are given once: each preset's rate, and the search for lost ones.

#include "suite/suite.hpp"

namespace kcf::benchmark {
namespace {

/// The median step on the swarm, beside the route through a vendor's transform. `hybrid` has the
/// mean without the first, since its network runs only in some steps.
Row swarm_row(Suite& suite, Preset preset, int targets) {
  const int updates = suite.on_gpu() ? (preset == Preset::classic ? 60 : 200) : 10;
  Options options = suite.options(preset);
  const auto run = [&] {
    Run steps = follow(options, suite.swarm(), targets, updates + 1);
    steps.times.erase(steps.times.begin());
    return std::pair(preset == Preset::hybrid ? steps.mean() : steps.median(), steps.followed);
  };
  const auto [step, followed] = run();
  options.backend = suite.on_gpu() ? Backend::cufft : Backend::opencv;
  return {step, text("the back end ", to_string(options.backend)), run().first,
          cv::format("%.0f updates/s, %.0f%% followed", targets / step, 100 * followed)};
}

struct Followed {
  double seconds = 0;  ///< Of the mean step.
  double lost = 0;     ///< The share of results.
};

/// Follows people through the street's first frames. If they are to vanish, the steps are timed in
/// negatives of its last frames, upside down.
Followed follow_people(Suite& suite, const Options& options, int targets, bool vanish) {
  constexpr int kSeen = 10;
  constexpr int kSteps = 60;
  const Street& street = suite.street();
  MultiTracker many(options);
  constexpr int kInView = 5;  // The other people are soon hidden.
  for (int i = 0; i < targets; ++i) {
    many.add(street.frame(0, suite.memory()),
             street.person(0, i % kInView) + cv::Point2f(cv::Point(i / kInView, 0)));
  }
  for (int i = 1; i < kSeen; ++i) many.update(street.frame(i, suite.memory()));
  Followed followed;
  cv::Mat turned = street.image(0).clone();
  const auto copy = suite.on_gpu() ? std::make_unique<test::DeviceImage>(turned) : nullptr;
  for (int step = 0; step < kSteps; ++step) {
    Frame frame = street.frame(kSeen + step, suite.memory());
    if (vanish) {
      cv::flip(~street.image(Street::kFrames - kSteps + step), turned, 0);
      if (copy) copy->assign(turned);
      frame = copy ? copy->frame(PixelFormat::bgr8) : turned;
    }
    const std::vector<Result>* results = nullptr;
    followed.seconds += suite.time([&] { results = &many.update(frame); }) / kSteps;
    followed.lost +=
        static_cast<double>(std::ranges::count(*results, Status::lost, &Result::status)) /
        (kSteps * targets);
  }
  return followed;
}

Row long_term_row(Suite& suite, int targets, bool vanish) {
  Options options = suite.options();
  const Followed plain = follow_people(suite, options, targets, vanish);
  options.long_term = true;
  const Followed own = follow_people(suite, options, targets, vanish);
  return {own.seconds, "plain tracking", plain.seconds, cv::format("%.0f%% lost", 100 * own.lost)};
}

}  // namespace

void measure_targets(Suite& suite) {
  for (const Preset preset :
       {Preset::standard, Preset::accurate, Preset::hybrid, Preset::classic}) {
    const int many = (preset == Preset::classic ? 256 : 1024) / (suite.on_gpu() ? 1 : 32);
    for (const int targets : {1, many}) {
      suite.row(
          text("swarm, ", to_string(preset), ", ", targets, targets > 1 ? " targets" : " target"),
          [&] { return swarm_row(suite, preset, targets); });
    }
  }
  suite.row("long_term, 16 targets in view", [&] { return long_term_row(suite, 16, false); });
  suite.row("long_term, 16 targets gone", [&] { return long_term_row(suite, 16, true); });
}

}  // namespace kcf::benchmark
