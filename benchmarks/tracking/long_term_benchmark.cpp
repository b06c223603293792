// How often long-term tracking finds a covered target, how a cut is reported, and what it costs.
// docs/method/long-term.md has the method.
//
//   long_term_benchmark hidden|paused|cut|cost SEQUENCES [BACKEND [PRESET [NETWORK]]]

#include <exception>

#include "core/text.hpp"
#include "datasets/score.hpp"
#include "kcf/tracker.hpp"
#include "tracking/follow.hpp"
#include "tracking/hiding.hpp"
#include "tracking/report.hpp"

namespace kcf::benchmark {
namespace {

/// How a tracker fares in trials.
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

Options with_long_term(Options options) {
  options.long_term = true;
  return options;
}

void measure_hidden(const std::filesystem::path& root, const Options& options, bool pauses) {
  constexpr int kTrials = 12;
  const std::unique_ptr<Engine> engine = make_engine(options);
  Finds plain;
  Finds searching;
  for_each_clip(root, [&](const Clip& whole) {
    cv::RNG random(whole.size());
    for (int number = 0; number < kTrials && whole.size() >= kTrialFrames; ++number) {
      Clip clip = whole.part((whole.size() - kTrialFrames) * number / kTrials, kTrialFrames);
      if (pauses) clip = paused(clip);
      if (std::ranges::count(clip.labels, Label()) > 0) continue;
      const Clip trial = hidden(clip, static_cast<Cover>(number % 3), random);
      if (!is_followed(follow(*engine, options, clip), clip)) continue;
      plain.add(follow(*engine, options, trial), trial);
      searching.add(follow(*engine, with_long_term(options), trial), trial);
    }
  });
  report("Covered for 30 frames", searching.show(), "plain: " + plain.show());
}

bool is_same_video(const Clip& a, const Clip& b) {
  return a.frames[0].size() == b.frames[0].size() && cv::PSNR(a.frames[0], b.frames[0]) > 30;
}

/// Cuts from the start of each clip to that of the one before.
void measure_cuts(const std::filesystem::path& root, const Options& options) {
  const std::unique_ptr<Engine> engine = make_engine(options);
  std::array<double, 2> tracking{};
  int frames = 0;
  Clip other;
  for_each_clip(root, [&](const Clip& whole) {
    if (other.size() > 0 && whole.size() >= kLeadFrames && !is_same_video(whole, other)) {
      const Clip clip = cut_to(whole, other);
      frames += other.size();
      for (const bool searches : {false, true}) {
        const auto results = follow(*engine, searches ? with_long_term(options) : options, clip);
        tracking[searches ? 1 : 0] += static_cast<double>(std::ranges::count(
            results.begin() + kLeadFrames, results.end(), Status::tracking, &Result::status));
      }
    }
    other = whole.part(0, std::min(whole.size(), kTrialFrames));
  });
  report("Called tracked after a cut",
         cv::format("%.1f%% of %d frames", 100 * tracking[1] / frames, frames),
         cv::format("plain: %.1f%%", 100 * tracking[0] / frames));
}

/// The times of the updates in which long-term tracking reports `status`, beside plain tracking's.
struct Times {
  void add(const Options& options, const Clip& clip, Status status) {
    std::vector<bool> counts;
    for (const Options& settings : {with_long_term(options), options}) {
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

void measure(const std::vector<std::string>& words) {
  constexpr auto kUsage =
      "usage: long_term_benchmark hidden|paused|cut|cost SEQUENCES [BACKEND [PRESET [NETWORK]]]";
  require(words.size() >= 2 && words.size() <= 5, kUsage);
  Options options(words.size() > 3 ? parse_preset(words[3]) : Preset::standard);
  options.backend = words.size() > 2 ? parse_backend(words[2]) : Backend::cpu;
  options.threads = 1;
  if (words.size() > 4) options.network = words[4];
  std::printf("%s; host frames\n", describe_backend(options).c_str());
  if (words[0] == "cut") return measure_cuts(words[1], options);
  if (words[0] == "hidden" || words[0] == "paused") {
    return measure_hidden(words[1], options, words[0] == "paused");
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
