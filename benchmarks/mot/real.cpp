#include "mot/real.hpp"

#include <cmath>

#include "kcf/tracker.hpp"
#include "tracking/report.hpp"

namespace kcf::benchmark {
namespace {

/// Cameras that show the street, each two frames ahead of the last.
class Cameras {
 public:
  Cameras(const Street& street, const Options& options, bool on_gpu, int count, Memory memory)
      : street_(street), options_(options), on_gpu_(on_gpu), count_(count), memory_(memory) {
    const int most = on_gpu ? (memory == Memory::device ? Street::kFrames : 40) : 15;
    steps_ = count == 1 ? Street::kFrames : std::min(most, Street::kFrames - index(count - 1, 0));
  }

  struct Figures {
    double seconds;
    double tracks;  ///< That a step reports.
  };

  /// The detector runs on a camera's first frame, and on each whose number divides by `every`.
  Figures tracked(int every, bool with_pixels) const {
    mot::Options options;
    options.filter = options_;
    mot::Tracker tracker(options);
    double tracks = 0;
    std::vector<mot::Input> inputs;
    const auto prepare = [&](int step) {
      inputs.clear();
      for (int camera = 0; camera < count_; ++camera) {
        const int at = index(camera, step);
        inputs.emplace_back(camera, with_pixels ? street_.frame(at, memory_) : Frame());
        if (step == 0 || at % every == 0) inputs.back().detections = street_.detections(at);
      }
    };
    const double time =
        mean(prepare, [&] { tracks += static_cast<double>(tracker.update(inputs).size()); });
    return {time, tracks / steps_};
  }

  /// A `MultiTracker` with so many targets, which start at the cameras' first detections.
  double plain(int targets) const {
    MultiTracker many(options_);
    for (int target = 0; target < targets; ++target) {
      const int camera = target % count_;
      const auto& found = street_.detections(index(camera, 0));
      many.add(street_.frame(index(camera, 0), memory_), found[target / count_ % found.size()].box,
               camera);
    }
    std::vector<Frame> frames(count_);
    const auto prepare = [&](int step) {
      for (int camera = 0; camera < count_; ++camera)
        frames[camera] = street_.frame(index(camera, step), memory_);
    };
    return mean(prepare, [&] { many.update(frames); });
  }

 private:
  static int index(int camera, int step) { return 2 * camera + step; }

  /// Without the first step, which allocates. One core's time is the processor's, which other
  /// programs do not add to.
  template <typename Prepare, typename Step>
  double mean(const Prepare& prepare, const Step& step) const {
    double sum = 0;
    for (int i = 0; i < steps_; ++i) {
      prepare(i);
      const double time = on_gpu_ ? seconds(step) : processor_seconds(step);
      if (i > 0) sum += time;
    }
    return sum / (steps_ - 1);
  }

  const Street& street_;
  Options options_;
  bool on_gpu_;
  int count_;
  Memory memory_;
  int steps_;
};

}  // namespace

void measure_real(const Street& street, const Options& options, bool on_gpu,
                  std::string_view only) {
  for (const int count : {1, 32}) {
    for (const Memory memory : {Memory::host, Memory::device}) {
      for (const int every : {1, 5}) {
        const std::string name =
            cv::format("real, %s, %s frames, %s", count == 1 ? "1 camera" : "32 cameras",
                       memory == Memory::host ? "host" : "device", every == 1 ? "each" : "5th");
        if ((memory == Memory::device && !on_gpu) || name.find(only) == std::string::npos) continue;
        const Cameras cameras(street, options, on_gpu, count, memory);
        if (on_gpu) cameras.tracked(every, true);  // which raises the GPU's clocks
        const auto [time, tracks] = cameras.tracked(every, true);
        const double plain = cameras.plain(static_cast<int>(std::lround(tracks)));
        report(name, cv::format("%.0f us mean, %.1f tracks", 1e6 * time, tracks),
               cv::format("%.2fx a plain update's %.0f us; boxes alone %.0f us", time / plain,
                          1e6 * plain, 1e6 * cameras.tracked(every, false).seconds));
      }
    }
  }
}

}  // namespace kcf::benchmark
