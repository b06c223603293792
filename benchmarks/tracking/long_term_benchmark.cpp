// What long-term tracking and each of its parts gain, and what it costs. docs/long-term.md has the
// method.
//
//   long_term_benchmark accuracy|hidden|paused|cost SEQUENCES [BACKEND [PRESET]] [--parts]

#include <exception>

#include "core/text.hpp"
#include "datasets/score.hpp"
#include "kcf/tracker.hpp"
#include "tracking/follow.hpp"
#include "tracking/hiding.hpp"
#include "tracking/report.hpp"

namespace kcf::benchmark {
namespace {

struct Variant {
  std::string name;
  std::optional<LongTermParts> parts;  ///< Empty for plain tracking.
};

struct Outcome {
  double auc;
  double ending;  ///< The mean overlap over the last 20 frames.
};

Outcome outcome_of(const std::vector<Result>& results, const Clip& clip) {
  constexpr int kEnding = 20;
  std::vector<Label> boxes;
  double ending = 0;
  for (int i = 0; i < clip.size(); ++i) {
    boxes.emplace_back(results[i].box);
    if (i >= clip.size() - kEnding) ending += io::overlap(boxes[i], clip.labels[i]) / kEnding;
  }
  return {kcf::score(clip.labels, boxes).auc(), ending};
}

/// A variant's change in AUC, where plain tracking ends off target and where it does not.
class Gain {
 public:
  void add(const Outcome& own, const Outcome& plain) {
    constexpr double kOffTarget = 0.1;
    Sum& sum = plain.ending < kOffTarget ? off_ : rest_;
    sum.change += own.auc - plain.auc;
    ++sum.runs;
  }

  std::string show() const {
    return cv::format("%+.3f on %d off target, %+.3f on %d", off_.change / std::max(off_.runs, 1),
                      off_.runs, rest_.change / std::max(rest_.runs, 1), rest_.runs);
  }

 private:
  struct Sum {
    double change = 0;
    int runs = 0;
  };
  Sum off_;
  Sum rest_;
};

void measure_accuracy(const std::filesystem::path& root, const Options& options,
                      const std::vector<Variant>& variants) {
  constexpr int kStarts = 3;
  std::vector<Gain> as_labelled(variants.size());
  std::vector<Gain> overall(variants.size());
  for_each_clip(root, [&](const Clip& whole) {
    for (int run = 0; run < 2 * kStarts; ++run) {
      const int start = run / 2;
      const Clip clip = (run % 2 == 0 ? whole : whole.reversed()).part(start, whole.size() - start);
      if (!clip.labels[0]) continue;
      const Outcome plain = outcome_of(follow(options, {}, clip), clip);
      for (std::size_t i = 0; i < variants.size(); ++i) {
        const Outcome own = outcome_of(follow(options, variants[i].parts, clip), clip);
        overall[i].add(own, plain);
        if (run == 0) as_labelled[i].add(own, plain);
        if (run > 0 || i > 0) continue;
        report(clip.name, cv::format("AUC %.3f, ends at %.2f", own.auc, own.ending),
               cv::format("plain: AUC %.3f, ends at %.2f", plain.auc, plain.ending));
      }
    }
  });
  report("Change in AUC", "as labelled", "from 3 starts, forwards and backwards");
  for (std::size_t i = 0; i < variants.size(); ++i) {
    report(variants[i].name, as_labelled[i].show(), overall[i].show());
  }
}

/// How a variant fares in trials.
class Finds {
 public:
  void add(const std::vector<Result>& results, const Clip& trial) {
    bool found = false;
    for (int i = kLeadFrames; i < trial.size(); ++i) {
      if (results[i].status == Status::lost) continue;
      const double share = io::overlap(results[i].box, trial.labels[i]);
      if (i < kLeadFrames + kCoveredFrames) {
        ++mistaken_;
      } else if (share > 0.5) {
        found = true;
      }
    }
    found_ += found ? 1 : 0;
    ++trials_;
  }

  std::string show() const {
    const double percent = 100.0 / std::max(trials_, 1);
    return cv::format("%.1f%% of %d found, %.1f%% mistaken", found_ * percent, trials_,
                      mistaken_ * percent / kCoveredFrames);
  }

 private:
  int trials_ = 0;
  int found_ = 0;
  int mistaken_ = 0;
};

bool is_followed(const std::vector<Result>& results, const Clip& clip) {
  const auto holds = [&](int i) { return io::overlap(results[i].box, clip.labels[i]) > 0.5; };
  return holds(kLeadFrames - 1) && holds(kLeadFrames + kCoveredFrames) && holds(kTrialFrames - 1);
}

void measure_hidden(const std::filesystem::path& root, const Options& options,
                    std::vector<Variant> variants, bool pauses) {
  constexpr int kTrials = 12;
  variants.push_back({"plain tracking", {}});
  std::vector<Finds> followed(variants.size());
  std::vector<Finds> all(variants.size());
  for_each_clip(root, [&](const Clip& whole) {
    cv::RNG random(whole.size());
    for (int number = 0; number < kTrials && whole.size() >= kTrialFrames; ++number) {
      Clip clip = whole.part((whole.size() - kTrialFrames) * number / kTrials, kTrialFrames);
      if (pauses) clip = paused(clip);
      if (std::ranges::count(clip.labels, Label()) > 0) continue;
      const bool fair = is_followed(follow(options, {}, clip), clip);
      const Clip trial = hidden(clip, static_cast<Cover>(number % 3), random);
      for (std::size_t i = 0; i < variants.size(); ++i) {
        const std::vector<Result> results = follow(options, variants[i].parts, trial);
        all[i].add(results, trial);
        if (fair) followed[i].add(results, trial);
      }
    }
  });
  report("Covered for 30 frames", "clips that plain tracking follows unaltered", "all clips");
  for (std::size_t i = 0; i < variants.size(); ++i) {
    report(variants[i].name, followed[i].show(), all[i].show());
  }
}

/// The times of the updates in which long-term tracking reports `status`, beside plain tracking's.
struct Times {
  void add(const Options& options, const Clip& clip, Status status) {
    Options searching = options;
    searching.long_term = true;
    std::vector<bool> counts;
    for (const Options& settings : {searching, options}) {
      Tracker tracker(settings);
      tracker.init(clip.frames[0], clip.box(0));
      for (int i = 1; i < clip.size(); ++i) {
        Result result;
        const double time = seconds([&] { result = tracker.update(clip.frames[i]); });
        if (settings.long_term) counts.push_back(result.status == status);
        if (counts[i - 1]) (settings.long_term ? own : plain).push_back(time);
      }
    }
  }

  void print(const std::string& workload) const {
    if (own.empty()) return;
    const double mean = cv::mean(own)[0];
    report(workload,
           cv::format("%.3f ms mean, %.2f ms at 99%%", 1e3 * mean, 1e3 * quantile(own, 0.99)),
           cv::format("%.2fx plain tracking's %.3f ms", mean / cv::mean(plain)[0],
                      1e3 * cv::mean(plain)[0]));
  }

  std::vector<double> own;
  std::vector<double> plain;
};

void measure_cost(const std::filesystem::path& root, const Options& options) {
  Times tracking;
  Times lost;
  for_each_clip(root, [&](const Clip& clip) {
    tracking.add(options, clip, Status::tracking);
    lost.add(options, gone_at_720p(clip), Status::lost);
  });
  tracking.print("while tracking");
  lost.print("while lost at 720p");
}

void measure(std::vector<std::string> words) {
  std::vector<Variant> variants{{"long-term", LongTermParts()}};
  if (std::erase(words, "--parts") > 0) {
    variants.push_back({"without the appearance", LongTermParts{.appearance = false}});
    variants.push_back({"without the scans", LongTermParts{.scans = false}});
  }
  constexpr auto kUsage =
      "usage: long_term_benchmark accuracy|hidden|paused|cost SEQUENCES [BACKEND [PRESET]] "
      "[--parts]";
  require(words.size() >= 2 && words.size() <= 4, kUsage);
  Options options(words.size() > 3 ? parse_preset(words[3]) : Preset::standard);
  options.backend = words.size() > 2 ? parse_backend(words[2]) : Backend::cpu;
  options.threads = 1;
  std::printf("%s; host frames\n", describe_backend(options).c_str());
  if (words[0] == "accuracy") return measure_accuracy(words[1], options, variants);
  if (words[0] == "hidden" || words[0] == "paused") {
    return measure_hidden(words[1], options, variants, words[0] == "paused");
  }
  require(words[0] == "cost", kUsage);
  measure_cost(words[1], options);
}

}  // namespace
}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  kcf::benchmark::measure({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "long_term_benchmark: %s\n", error.what());
  return 1;
}
