// Detect-and-track on real footage, where tracks are born, missed and lost.

#include <cmath>

#include "suite/suite.hpp"

namespace kcf::benchmark {
namespace {

/// Cameras that show the street, each two frames ahead of the last.
class Cameras {
 public:
  Cameras(Suite& suite, int count, Memory memory)
      : suite_(suite), street_(suite.street()), count_(count), memory_(memory) {
    const int most = memory == Memory::device ? Street::kFrames : suite.on_gpu() ? 40 : 15;
    steps_ = count == 1 ? Street::kFrames : std::min(most, Street::kFrames - index(count - 1, 0));
  }

  struct Figures {
    double seconds;
    double tracks;  ///< That a step reports.
  };

  /// The detector runs on a camera's first frame, and on each whose number divides by `every`.
  Figures tracked(int every, bool with_pixels) const {
    mot::Options options;
    options.filter = suite_.options();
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
    MultiTracker many(suite_.options());
    for (int target = 0; target < targets; ++target) {
      const int camera = target % count_;
      const int first = index(camera, 0);
      many.add(street_.frame(first, memory_), street_.person(first, target / count_), camera);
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

  /// Without the first step, which allocates.
  template <typename Prepare, typename Step>
  double mean(const Prepare& prepare, const Step& step) const {
    double sum = 0;
    for (int i = 0; i < steps_; ++i) {
      prepare(i);
      const double time = suite_.time(step);
      if (i > 0) sum += time;
    }
    return sum / (steps_ - 1);
  }

  const Suite& suite_;
  const Street& street_;
  int count_;
  Memory memory_;
  int steps_;
};

Row real_row(const Suite& suite, const Cameras& cameras, int every) {
  if (suite.on_gpu()) cameras.tracked(every, true);  // which raises the GPU's clocks
  const auto [time, tracks] = cameras.tracked(every, true);
  return {time, "a plain update", cameras.plain(static_cast<int>(std::lround(tracks))),
          cv::format("%.1f tracks; boxes alone %.0f us", tracks,
                     1e6 * cameras.tracked(every, false).seconds)};
}

}  // namespace

void measure_real(Suite& suite) {
  for (const int count : {1, 32}) {
    for (const Memory memory : {Memory::host, Memory::device}) {
      if (memory == Memory::device && !suite.on_gpu()) continue;
      for (const int every : {1, 5}) {
        const std::string name = text("real, ", count, count == 1 ? " camera, " : " cameras, ",
                                      memory == Memory::host ? "host" : "device", " frames, ",
                                      every == 1 ? "each" : "5th");
        suite.row(name, [&] { return real_row(suite, Cameras(suite, count, memory), every); });
      }
    }
  }
}

}  // namespace kcf::benchmark
