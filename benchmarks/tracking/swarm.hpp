#pragma once

#include <array>
#include <deque>
#include <numeric>
#include <vector>

#include "kcf/tracker.hpp"
#include "support/device_image.hpp"
#include "support/scene.hpp"
#include "tracking/report.hpp"

namespace kcf::benchmark {

/// A 1080p random colour texture that moves back and forth by (3, 2) pixels a frame, with boxes of
/// 32 to 96 pixels at random places, which may overlap. The first is of the middle size.
class Swarm {
 public:
  static constexpr int kPlaces = 5;
  static constexpr int kWidth = 1920;
  static constexpr int kHeight = 1080;

  explicit Swarm(double grain = 1.5) {
    const cv::Mat world = test::texture({kWidth + 3 * kPlaces, kHeight + 2 * kPlaces}, 0, grain);
    for (int place = 0; place < kPlaces; ++place) {
      images_[place] =
          world(cv::Rect(3 * (kPlaces - place), 2 * (kPlaces - place), kWidth, kHeight)).clone();
    }
  }

  const cv::Mat& image(int place) const { return images_[place]; }

  /// The place that a frame shows: out and back.
  static int place_of(int frame) {
    return kPlaces - 1 - std::abs(frame % (2 * kPlaces - 2) - (kPlaces - 1));
  }

  static cv::Rect2f box(int target, int frame) {
    cv::RNG random(1000003ULL * (target + 1));
    const cv::Size size =
        target == 0 ? cv::Size(64, 64) : cv::Size{random.uniform(32, 97), random.uniform(32, 97)};
    const cv::Point corner{random.uniform(0, kWidth - 110), random.uniform(0, kHeight - 110)};
    return cv::Rect(corner + cv::Point(3, 2) * place_of(frame), size);
  }

 private:
  std::array<cv::Mat, kPlaces> images_;
};

/// For each place, a frame of each source.
using Footage = std::vector<std::vector<Frame>>;

/// Each source has its own copy of each frame, in pageable or in device memory.
struct SwarmFootage {
  SwarmFootage(const Swarm& swarm, Memory memory, int sources = 1,
               PixelFormat on_device = PixelFormat::bgr8)
      : footage(Swarm::kPlaces) {
    for (int place = 0; place < Swarm::kPlaces; ++place) {
      const cv::Mat image =
          on_device == PixelFormat::nv12 ? test::to_nv12(swarm.image(place)) : swarm.image(place);
      for (int source = 0; source < sources; ++source) {
        footage[place].push_back(memory == Memory::device
                                     ? copies.emplace_back(image).frame(on_device)
                                     : Frame(images.emplace_back(image.clone())));
      }
    }
  }

  std::deque<cv::Mat> images;
  std::deque<test::DeviceImage> copies;
  Footage footage;
};

struct Run {
  std::vector<double> times;  ///< Of each update, from the call to the results.
  double followed = 0;  ///< The share of targets whose last overlap with the truth is above 0.7.

  double median() const { return quantile(times, 0.5); }
  double mean() const {
    return std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
  }
};

inline void populate(MultiTracker& many, const Footage& footage, int targets) {
  for (int target = 0; target < targets; ++target) {
    const int source = target % static_cast<int>(footage[0].size());
    many.add(footage[0][source], Swarm::box(target, 0), source);
  }
}

inline Run follow(const Options& options, const Footage& footage, int targets, int updates) {
  MultiTracker many(options);
  populate(many, footage, targets);
  Run run;
  const std::vector<Result>* results = nullptr;
  for (int frame = 1; frame <= updates; ++frame) {
    run.times.push_back(seconds([&] { results = &many.update(footage[Swarm::place_of(frame)]); }));
  }
  for (const Result& result : *results) {
    if (overlap(result.box, Swarm::box(static_cast<int>(result.id), updates)) > 0.7F)
      run.followed += 1.0 / targets;
  }
  return run;
}

}  // namespace kcf::benchmark
