// The time of a frame with detections, beside a plain update of as many targets.
//
//   mot_benchmark [BACKEND]               a rendered crowd; cpu by default, with one thread
//   mot_benchmark BACKEND DATA [WORDS]    real footage: all rows, or those that contain WORDS

#include <deque>
#include <exception>
#include <optional>

#include "kcf/mot.hpp"
#include "mot/real.hpp"
#include "support/device_image.hpp"
#include "tracking/swarm.hpp"

namespace kcf::benchmark {
namespace {

/// The swarm's moving texture, with boxes of 32 pixels in pairs that overlap by a third. A detector
/// finds each to within a pixel, in changing order.
class Crowd {
 public:
  Crowd(const Options& options, int sources, int objects) : options_(options), objects_(objects) {
    const Swarm swarm;
    const bool on_gpu = describe_backend(options).starts_with("CUDA");
    for (int place = 0; place < Swarm::kPlaces; ++place) {
      const cv::Mat& image = images_.emplace_back(swarm.image(place));
      std::vector<Frame>& frames = footage_.emplace_back();
      for (int source = 0; source < sources; ++source) {
        frames.push_back(on_gpu ? copies_.emplace_back(image).frame(PixelFormat::bgr8)
                                : Frame(image));
      }
    }
  }

  /// These give the median seconds of a frame.
  double plain() const {
    MultiTracker many(options_);
    for (int source = 0; source < sources(); ++source)
      many.add_many(footage_[0][source], boxes(0), source);
    return median([&](int frame) { return seconds([&] { many.update(frames(frame)); }); });
  }

  double tracked() {
    mot::Options options;
    options.filter = options_;
    mot::Tracker tracker(options);
    return median([&](int frame) {
      std::vector<mot::Detection> found;
      for (const cv::Rect2f& box : boxes(frame)) found.push_back({box, 0.9F});
      std::vector<mot::Input> inputs;
      for (const Frame& image : frames(frame)) inputs.emplace_back(inputs.size(), image, found);
      const std::vector<mot::Track>* tracks = nullptr;
      const double time = seconds([&] { tracks = &tracker.update(inputs); });
      check(*tracks, frame);
      return time;
    });
  }

  std::string verdict() const {
    // A box overlaps its neighbour's by a third.
    if (!kept_ids_ || least_overlap_ < 0.4F) return "IDS LOST";
    return cv::format("every id kept, IoU >= %.2f", least_overlap_);
  }

 private:
  int sources() const { return static_cast<int>(footage_[0].size()); }
  const std::vector<Frame>& frames(int frame) const { return footage_[Swarm::place_of(frame)]; }

  cv::Rect2f box(int object, int frame) const {
    const int pairs = (objects_ + 1) / 2;
    const int columns = static_cast<int>(std::ceil(std::sqrt(pairs * 1.4)));
    const int rows = (pairs + columns - 1) / columns;
    const cv::Point corner(20 + object / 2 % columns * 1840 / columns + object % 2 * 16,
                           20 + object / 2 / columns * 1020 / rows);
    return cv::Rect(corner + cv::Point(3, 2) * Swarm::place_of(frame), cv::Size(32, 32));
  }

  std::vector<cv::Rect2f> boxes(int frame) const {
    cv::RNG random(frame + 1);
    std::vector<cv::Rect2f> found(objects_);
    for (int i = 0; i < objects_; ++i) {
      found[(i + 7 * frame) % objects_] =
          box(i, frame) + cv::Point2f{random.uniform(-1.0F, 1.0F), random.uniform(-1.0F, 1.0F)};
    }
    return found;
  }

  template <typename Tracks>
  void check(const Tracks& tracks, int frame) {
    kept_ids_ &= std::ssize(tracks) == sources() * objects_;
    for (int i = 0; i < std::ssize(tracks); ++i) {
      kept_ids_ &= tracks[i].id == i;
      least_overlap_ = std::min(least_overlap_, overlap(tracks[i].box, box(i % objects_, frame)));
    }
  }

  template <typename Time>
  double median(const Time& time_of) const {
    std::vector<double> times(copies_.empty() ? 6000 / (objects_ + 200) + 8 : 200);
    for (int frame = 0; frame < std::ssize(times); ++frame) times[frame] = time_of(frame);
    return quantile(times, 0.5);
  }

  Options options_;
  int objects_;
  std::deque<cv::Mat> images_;
  std::deque<test::DeviceImage> copies_;
  Footage footage_;
  bool kept_ids_ = true;
  float least_overlap_ = 1;
};

void measure(const Options& options) {
  const std::string engine = describe_backend(options);
  std::printf("%s; medians from call to result\n", engine.c_str());
  const auto row = [&](int sources, int objects) {
    Crowd crowd(options, sources, objects);
    const double plain = crowd.plain();
    const auto show = [&](const std::string& workload, double time) {
      report(workload, cv::format("%.3f ms, %s", 1e3 * time, crowd.verdict().c_str()),
             cv::format("%.2fx a plain update's %.3f ms", time / plain, 1e3 * plain));
    };
    const double time = crowd.tracked();
    show(cv::format("%d x %d detections", sources, objects), time);
    return time;
  };
  row(1, 10);
  const double hundred = row(1, 100);
  report("1,000 detections against 100", cv::format("%.1fx the time", row(1, 1000) / hundred), "");
  if (engine.starts_with("CUDA")) row(32, 50);
}

}  // namespace
}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  kcf::Options options;
  options.threads = 1;
  if (argc > 1) options.backend = kcf::parse_backend(argv[1]);
  if (argc > 2) {
    const bool on_gpu = describe_backend(options).starts_with("CUDA");
    if (on_gpu) options.threads = 0;
    std::printf("%s\n", describe_backend(options).c_str());
    measure_real(kcf::benchmark::Street(argv[2], on_gpu), options, on_gpu, argc > 3 ? argv[3] : "");
  } else {
    kcf::benchmark::measure(options);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "mot_benchmark: %s\n", error.what());
  return 1;
}
