#pragma once

#include <span>
#include <vector>

#include "engine/cpu/stages.hpp"
#include "engine/engine.hpp"

namespace kcf {

/// The place of a patch of `grid` that shows a whole frame.
inline Placement covering(Vec2 frame, Grid grid) {
  const Vec2 step = frame / (grid.extent() * kCell);
  return {frame * 0.5F, {step.x, 0}, {0, step.y}};
}

/// Resamples parts of an image as BGRA pixels: a patch of `grid` for each of `places`, one below
/// the other. They are valid until the next call.
class Sampler {
 public:
  explicit Sampler(Engine& engine) : engine_(engine) {}

  /// From one of the engine's frames. It waits.
  cv::Mat patches(int frame, std::span<const Placement> places, Grid grid) {
    cv::Mat image = room_for(places.size(), grid);
    jobs_.clear();
    for (const Placement& place : places) {
      jobs_.push_back({{frame, place, grid}, &pixels_[jobs_.size() * grid.pixels()]});
    }
    engine_.sample(jobs_);
    engine_.wait();
    return image;
  }

  /// From a picture that was kept.
  cv::Mat patches(const cv::Mat& picture, std::span<const Placement> places, Grid grid) {
    cv::Mat image = room_for(places.size(), grid);
    for (std::size_t i = 0; i < places.size(); ++i) {
      sample_on_cpu(view_of(picture), places[i], grid, &pixels_[i * grid.pixels()]);
    }
    return image;
  }

  template <typename Image>
  cv::Mat patch(const Image& image, const Placement& place, Grid grid) {
    return patches(image, {&place, 1}, grid);
  }

 private:
  cv::Mat room_for(std::size_t count, Grid grid) {
    pixels_.resize(std::max(pixels_.size(), count * grid.pixels()));
    const cv::Size size = size_of(grid);
    return {size.height * static_cast<int>(count), size.width, CV_8UC4, pixels_.data()};
  }

  Engine& engine_;
  std::vector<SampleJob> jobs_;
  std::vector<Pixel> pixels_;
};

}  // namespace kcf
