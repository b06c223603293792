// A long run with churn, which fails if memory grows or a result is not finite. Needs no data.
//
//   soak BACKEND UPDATES [TARGETS] [--long-term] [--mot] [--hybrid=NETWORK]
//
// There are 1,024 targets by default. Every tenth frame replaces one in a hundred. A band of the
// frame is hidden a quarter of the time, so targets are also lost and found. With --mot, a
// mot::Tracker gets the boxes that are in view on every fifth frame.

#include <unistd.h>

#include <ctime>
#include <exception>
#include <fstream>
#include <map>
#include <memory>

#include "core/text.hpp"
#include "kcf/mot.hpp"
#include "support/memory_use.hpp"
#include "tracking/swarm.hpp"

namespace kcf::benchmark {
namespace {

constexpr int kSamples = 10;
constexpr double kMiB = 1 << 20;

/// How far the second half of a run may exceed the first.
constexpr double kSlackMiB = 1;

/// The swarm, and a tracker that follows it.
class Soak {
 public:
  explicit Soak(int targets) : objects_(targets) {
    const cv::Mat cover = test::texture(kBand.size(), 1, 6);
    for (int place = 0; place < Swarm::kPlaces; ++place) {
      covered_[place] = swarm_.image(place).clone();
      cover.copyTo(covered_[place](kBand));
    }
  }
  virtual ~Soak() = default;

  void populate() {
    for (int& object : objects_) object = add();
  }

  /// Moves on to frame `last`.
  void run_until(int last) {
    while (frame_ < last) {
      ++frame_;
      update();
      if (frame_ % 10 != 0) continue;
      for (std::size_t i = 0; i < (objects_.size() + 99) / 100; ++i) {
        int& object = objects_[random_(objects_.size())];
        leave(object);
        object = add();
      }
    }
  }

  std::string outcome() const {
    const double percent = 100.0 / frame_ / static_cast<double>(objects_.size());
    return cv::format("%d targets in all; %.1f%% of the results on target", added_,
                      static_cast<double>(followed_) * percent);
  }

 protected:
  virtual void enter(int /*object*/) {}
  virtual void leave(int /*object*/) {}
  virtual void update() = 0;

  int frame() const { return frame_; }
  const std::vector<int>& objects() const { return objects_; }
  cv::Rect2f box(int object) const { return Swarm::box(object, frame_); }
  bool is_hidden(int object) const { return covers() && !(cv::Rect(box(object)) & kBand).empty(); }

  const cv::Mat& image() const {
    const int place = Swarm::place_of(frame_);
    return covers() ? covered_[place] : swarm_.image(place);
  }

  void count(const Result& r, int object) {
    if (!std::isfinite(r.box.x + r.box.y + r.box.area() + r.angle + r.confidence)) {
      throw Error(text("target ", r.id, " is not finite in frame ", frame_));
    }
    followed_ += overlap(r.box, box(object)) > 0.7F;
  }

 private:
  inline static const cv::Rect kBand{Swarm::kWidth / 2, 0, Swarm::kWidth / 8, Swarm::kHeight};

  bool covers() const { return frame_ % 32 >= 24; }

  int add() {
    enter(added_);
    return added_++;
  }

  Swarm swarm_;
  std::array<cv::Mat, Swarm::kPlaces> covered_;
  std::vector<int> objects_;
  cv::RNG random_;
  int frame_ = 0;
  int added_ = 0;
  std::int64_t followed_ = 0;
};

/// Its ids are the objects' numbers, as both count up from 0.
class MultiSoak : public Soak {
 public:
  MultiSoak(const Options& options, int targets) : Soak(targets), many_(options) {}

 private:
  void enter(int object) override { many_.add(image(), box(object)); }
  void leave(int object) override { many_.remove(object); }
  void update() override {
    for (const Result& result : many_.update(image())) count(result, static_cast<int>(result.id));
  }

  MultiTracker many_;
};

class MotSoak : public Soak {
 public:
  MotSoak(const mot::Options& options, int targets) : Soak(targets), tracker_(options) {}

 private:
  void update() override {
    mot::Input input(0, image());
    std::vector<int> seen;
    if (frame() % 5 == 1) {
      input.detections.emplace();
      for (const int object : objects()) {
        if (is_hidden(object)) continue;
        input.detections->push_back({box(object)});
        seen.push_back(object);
      }
    }
    std::map<TargetId, int> now;
    for (const mot::Track& track : tracker_.update({input})) {
      now[track.id] = track.detection >= 0 ? seen[track.detection] : object_of_[track.id];
      count({track.id, track.box, track.angle, track.confidence}, now[track.id]);
    }
    object_of_ = std::move(now);
  }

  mot::Tracker tracker_;
  std::map<TargetId, int> object_of_;
};

std::unique_ptr<Soak> make_soak(const Options& options, int targets, bool with_detections) {
  if (!with_detections) return std::make_unique<MultiSoak>(options, targets);
  mot::Options mot;
  mot.filter = options;
  return std::make_unique<MotSoak>(mot, targets);
}

/// In MiB: the heap, all resident memory, and the GPU's.
using Use = cv::Vec3d;

Use memory_use(bool on_gpu) {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return Use(test::heap_bytes(), pages * sysconf(_SC_PAGESIZE), on_gpu ? test::device_bytes() : 0) /
         kMiB;
}

bool is_flat(const std::vector<Use>& samples) {
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  for (int kind = 0; kind < Use::channels; ++kind) {
    const auto less = [&](const Use& a, const Use& b) { return a[kind] < b[kind]; };
    const double early = (*std::max_element(samples.begin(), middle, less))[kind];
    if ((*std::max_element(middle, samples.end(), less))[kind] > early + kSlackMiB) return false;
  }
  return true;
}

bool stays_flat(const Options& options, double updates, int targets, bool with_detections) {
  require(targets > 0 && updates >= 1.0 * kSamples * targets && updates <= 1e9 * targets,
          "each target needs ", kSamples, " to 1e9 updates");
  const auto frames_per_sample = static_cast<int>(std::ceil(updates / targets / kSamples));
  const std::string engine = describe_backend(options);
  const bool on_gpu = engine.starts_with("CUDA");
  const std::unique_ptr<Soak> soak = make_soak(options, targets, with_detections);
  std::printf("%s; %d targets, 1080p host frames\n", engine.c_str(), targets);
  const Use empty = memory_use(on_gpu);
  soak->populate();

  std::puts("    updates   heap MiB   resident MiB   GPU MiB   us an update   of CPU time");
  std::vector<Use> samples;
  samples.reserve(kSamples);
  const double each = 1.0 * frames_per_sample * targets;
  for (int sample = 1; sample <= kSamples; ++sample) {
    const std::clock_t start = std::clock();
    const double time = seconds([&] { soak->run_until(sample * frames_per_sample); });
    const double cpu_time = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const Use& use = samples.emplace_back(memory_use(on_gpu));
    std::printf("%11.0f %10.2f %14.2f %9.0f %14.2f %13.2f\n", each * sample, use[0], use[1], use[2],
                1e6 * time / each, 1e6 * cpu_time / each);
    std::fflush(stdout);
  }
  const Use per_target = (samples.back() - empty) * 1024 / targets;
  std::printf("%s\nper target: %.0f KiB of heap, %.0f KiB on the GPU\n", soak->outcome().c_str(),
              per_target[0], per_target[2]);
  return is_flat(samples);
}

}  // namespace
}  // namespace kcf::benchmark

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  kcf::Options options;
  constexpr std::string_view kHybrid = "--hybrid=";
  std::erase_if(words, [&](const std::string& word) {
    if (!word.starts_with(kHybrid)) return false;
    options = kcf::Options(kcf::Preset::hybrid);
    options.network = word.substr(kHybrid.size());
    return true;
  });
  options.long_term = std::erase(words, "--long-term") > 0;
  const bool with_detections = std::erase(words, "--mot") > 0;
  kcf::require(words.size() == 2 || words.size() == 3,
               "usage: soak BACKEND UPDATES [TARGETS] [--long-term] [--mot] [--hybrid=NETWORK]");
  options.backend = kcf::parse_backend(words[0]);
  const bool flat = kcf::benchmark::stays_flat(
      options, std::stod(words[1]), words.size() > 2 ? std::stoi(words[2]) : 1024, with_detections);
  std::puts(flat ? "memory is flat" : "memory GREW");
  return flat ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "soak: %s\n", error.what());
  return 1;
}
