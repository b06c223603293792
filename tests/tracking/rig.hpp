#pragma once

#include "tracking/reference.hpp"
#include "tracking/started.hpp"

namespace kcf::test {

/// What an engine was given in one search, and what it made of it.
struct Step {
  cv::Mat_<cv::Vec3b> patch;
  Plane response;      ///< With no shift in its middle.
  cv::Point2d offset;  ///< From the patch's middle to where the target was seen, in cells.
  Observation seen;
  TargetState state;  ///< Afterwards.
};

/// Takes one target through an engine, for a reference to follow on the same pixels.
///
/// Every search starts from the first box's size and a whole pixel, and a patch pixel covers
/// exactly 1.5 x 1 of the frame's. No tap is then near a rounding step, so the GPU's fast math
/// samples what `Engine::sample` does, and a window that is not square shows a mix-up of the axes.
class Rig {
 public:
  static constexpr Vec2 kPixelSize{1.5F, 1};
  static constexpr Vec2 kCentre{160, 120};

  Rig(const Options& options, const Recipe& recipe, cv::Size2f box)
      : scene_({320, 240}, box_of({kCentre, {box.width, box.height}, 0})),
        one_(make_engine(options, recipe), scene_) {
    state().context = recipe.grid.extent() * kCell * kPixelSize / state().pose.size;
    first_state_ = state();
    const cv::Mat first = frame({0, 0});
    first_patch_ = sample(first);
    one_.run(&Engine::start, first);
    drop_anchor();
  }

  const Recipe& recipe() const { return one_.engine->recipe(); }
  const cv::Mat_<cv::Vec3b>& first_patch() const { return first_patch_; }

  /// The state that the next search starts from. Each search resets it.
  TargetState& state() { return one_.target.job.state; }

  cv::Size2d box_in_cells() const {
    return {scene_.box().width / (4.0 * kPixelSize.x), scene_.box().height / (4.0 * kPixelSize.y)};
  }

  /// The target moved, stretched and turned clockwise. It is redder than the background, with which
  /// it shares some colours.
  cv::Mat frame(Vec2 move, Vec2 stretch = {1, 1}, float degrees = 0) const {
    const cv::Rect2f box = box_of({kCentre + move, first_state_.pose.size * stretch, 0});
    cv::Mat image = scene_.frame(box, degrees);
    cv::Mat on_target;
    cv::transform(image != scene_.background(), on_target, cv::Matx13f(1, 1, 1));
    cv::add(image, cv::Scalar(-60, 0, 60), image, on_target);
    return image;
  }

  /// `rate` scales the learning rates. A high one lets a single frame leave a clear mark.
  Step track(const cv::Mat& image, float rate = 0) {
    const Vec2 from = state().pose.centre;
    const cv::Mat patch = sample(image);
    cv::Mat1f response(recipe().grid.height, recipe().grid.width);
    one_.target.job.response_map = response[0];
    one_.target.job.rate = rate;
    const Job job = one_.run(&Engine::track, image);
    one_.target.job.response_map = nullptr;
    state() = first_state_;
    const Vec2 offset = (job.seen.pose.centre - from) / (kPixelSize * kCell);
    return {patch, Plane(response), {offset.x, offset.y}, job.seen, job.state};
  }

  /// A copy of `count` floats of one of the model's arrays, as a row.
  Plane read(float* Model::*array, int count) const {
    std::vector<float> values = one_.model();
    return Plane(cv::Mat1f(1, count, Model(recipe(), Carver(values.data())).*array));
  }

 private:
  /// The references measure and learn at the peak, from which the anchor would draw the engine.
  void drop_anchor() {
    std::vector<float> values = one_.model();
    std::fill_n(Model(recipe(), Carver(values.data())).given_grey, recipe().grid.cells(), 0.0F);
    one_.engine->write({{{one_.target.job.model, values.data()}}});
    one_.engine->wait();
  }

  cv::Mat sample(const cv::Mat& image) {
    cv::Mat patch(size_of(recipe().grid), CV_8UC4);
    const Frame frame(image);
    const Placement window{state().pose.centre, {kPixelSize.x, 0}, {0, kPixelSize.y}};
    const std::array jobs{SampleJob{{0, window, recipe().grid}, patch.ptr<Pixel>()}};
    one_.engine->use_frames({&frame, 1}, nullptr);
    one_.engine->sample(jobs);
    one_.engine->wait();
    cv::cvtColor(patch, patch, cv::COLOR_BGRA2BGR);
    return patch;
  }

  Scene scene_;
  Started one_;
  TargetState first_state_{};
  cv::Mat_<cv::Vec3b> first_patch_;
};

/// The largest difference between two planes, or NaN if they hold one.
inline double difference(const Plane& a, const Plane& b) {
  return cv::checkRange(a) && cv::checkRange(b) ? cv::norm(a, b, cv::NORM_INF) : std::nan("");
}

}  // namespace kcf::test
