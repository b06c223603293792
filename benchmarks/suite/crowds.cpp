// Detect-and-track on a rendered crowd, in which every track has a detection.

#include "suite/suite.hpp"

namespace kcf::benchmark {
namespace {

/// The swarm's moving texture, with boxes of 32 pixels in pairs that overlap by a third. A detector
/// finds each to within a pixel, in changing order.
class Crowd {
 public:
  Crowd(const Suite& suite, int sources, int objects)
      : options_(suite.options()),
        objects_(objects),
        shown_(Swarm(), suite.memory(), sources),
        steps_(suite.on_gpu() ? 200 : 6000 / (objects + 200) + 8) {}

  /// These give the median seconds of a frame.
  double plain() const {
    MultiTracker many(options_);
    for (int source = 0; source < sources(); ++source)
      many.add_many(shown_.footage[0][source], boxes(0), source);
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
  int sources() const { return static_cast<int>(shown_.footage[0].size()); }
  const std::vector<Frame>& frames(int frame) const {
    return shown_.footage[Swarm::place_of(frame)];
  }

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
    std::vector<double> times(steps_);
    for (int frame = 0; frame < std::ssize(times); ++frame) times[frame] = time_of(frame);
    return quantile(times, 0.5);
  }

  Options options_;
  int objects_;
  SwarmFootage shown_;
  int steps_;
  bool kept_ids_ = true;
  float least_overlap_ = 1;
};

}  // namespace

void measure_crowds(Suite& suite) {
  for (const auto& size :
       {cv::Size(1, 10), cv::Size(1, 100), cv::Size(1, 1000), cv::Size(32, 50)}) {
    if (size.width > 1 && !suite.on_gpu()) continue;
    suite.row(text("crowd, ", size.width, " x ", size.height, " detections"), [&] {
      Crowd crowd(suite, size.width, size.height);
      return Row{crowd.tracked(), "a plain update", crowd.plain(), crowd.verdict()};
    });
  }
}

}  // namespace kcf::benchmark
