// The scale filter against plain linear algebra on all shifts of its samples.

#include "tracking/box_hog_reference.hpp"
#include "tracking/processors.hpp"

namespace kcf::test {
namespace {

enum class Axis { size, aspect, angle };

constexpr int kSamples = 8;

/// A row for each of -4 to 3 steps along an axis: the description of that box, under a window.
Plane describe_samples(const Rig& rig, Axis axis, const cv::Mat& patch, cv::Point2d offset = {}) {
  const ScaleFilterSettings& settings = rig.recipe().scale_filter;
  Plane samples;
  for (int steps = -kSamples / 2; steps < kSamples / 2; ++steps) {
    const double size = axis == Axis::size ? steps * settings.size_step : 0;
    const double aspect = axis == Axis::aspect ? steps * settings.aspect_step : 0;
    const double angle = axis == Axis::angle ? steps * settings.angle_step : 0;
    const cv::Size2d box(rig.box_in_cells().width * std::exp(size + aspect),
                         rig.box_in_cells().height * std::exp(size - aspect));
    const double window = std::pow(std::cos(CV_PI * steps / 9), 2);
    samples.push_back(Plane(window * reference_box_hog(patch, box, offset, angle).reshape(1, 1)));
  }
  return samples;
}

/// Element (i, j) is the product of `z`, moved back by i - j samples cyclically, with `x`.
Plane shifted_products(const Plane& z, const Plane& x) {
  const Plane products(z * x.t());
  Plane matrix(kSamples, kSamples, 0.0);
  for (int i = 0; i < kSamples; ++i) {
    for (int j = 0; j < kSamples; ++j) {
      for (int n = 0; n < kSamples; ++n)
        matrix(i, j) += products((n + i) % kSamples, (n + j) % kSamples);
    }
  }
  return matrix;
}

/// Ridge regression along one axis, from running means of the samples and of their Gram matrix.
class ReferenceScaleFilter {
 public:
  explicit ReferenceScaleFilter(const Plane& first)
      : mean_(first), gram_(shifted_products(first, first)) {}

  /// The steps from the middle to the response's peak.
  double find_shift(const Plane& samples) const {
    Plane label(kSamples, 1);
    for (int i = 0; i < kSamples; ++i) {
      // A Gaussian of one step on the middle sample, with only the frequencies that the samples
      // have.
      label(i) = 0;
      for (int k = -4; k < 4; ++k)
        label(i) += std::exp(-2 * std::pow(CV_PI * k / 8, 2)) * std::cos(CV_PI * k * (i - 4) / 4);
    }
    Plane dual;
    cv::solve(gram_ + 4 * Plane::eye(kSamples, kSamples), label, dual);
    const Plane response(shifted_products(samples, mean_) * dual);
    const auto top = static_cast<int>(std::max_element(response[1], response[7]) - response[0]);
    return top - 4 + parabola_top(response(top - 1), response(top), response(top + 1));
  }

  void learn(const Plane& samples, double shift, double rate) {
    mean_ = blended(mean_, Plane(interpolation(kSamples, shift) * samples), rate);
    gram_ = blended(gram_, shifted_products(samples, samples), rate);
  }

 private:
  Plane mean_;
  Plane gram_;
};

class ScaleFilter : public EveryProcessor {
 protected:
  /// Follows two frames, so that the second shows what the first taught.
  static void compare(bool rotation, cv::Size2f box) {
    constexpr float kRate = 12;
    constexpr Vec2 kGrown{1.3F, 0.9F};
    Options settings = options(Preset::standard);
    settings.rotation = rotation;
    Rig rig(settings, make_recipe(settings), box);
    const ScaleFilterSettings& steps = rig.recipe().scale_filter;
    std::vector<ReferenceScaleFilter> filters;
    filters.reserve(steps.axes);
    for (int axis = 0; axis < steps.axes; ++axis)
      filters.emplace_back(describe_samples(rig, static_cast<Axis>(axis), rig.first_patch()));

    for (const auto& [frame, mean_peak] :
         {std::pair(rig.frame({4, -2}, {1.1F, 1.07F}, 2), 0.0F),
          std::pair(rig.frame({-3, 1}, {0.93F, 0.96F}, -2), 1.0F)}) {
      rig.state().mean_peak = mean_peak;
      rig.state().given_size = rig.state().pose.size / kGrown;
      const Step step = rig.track(frame, kRate);
      ASSERT_GT(step.state.confidence, 0.3) << "or else it learns less";
      const double reliability = mean_peak > 0 ? step.seen.peak / mean_peak : 1;
      std::array<double, 3> shift{};
      for (int axis = 0; axis < steps.axes; ++axis) {
        const Plane samples =
            describe_samples(rig, static_cast<Axis>(axis), step.patch, step.offset);
        shift[axis] = filters[axis].find_shift(samples);
        filters[axis].learn(samples, shift[axis], kRate * reliability * steps.learning_rate);
      }
      const double wider = std::log(step.seen.pose.size.x / box.width);
      const double taller = std::log(step.seen.pose.size.y / box.height);
      const double stoutness = std::min(4.0 * step.seen.pose.size.y / step.seen.pose.size.x, 1.0);
      EXPECT_GT(std::abs(shift[0]), 0.05);
      EXPECT_NEAR(
          (wider + taller) / 2,
          2 * reliability * steps.size_step * shift[0] - 0.003 * std::log(kGrown.x * kGrown.y) / 2,
          kTolerance);
      EXPECT_NEAR((wider - taller) / 2,
                  0.6 * reliability * steps.aspect_step * shift[1] -
                      0.02 * std::log(kGrown.x / kGrown.y) / 2,
                  kTolerance);
      EXPECT_NEAR(step.seen.pose.angle,
                  1.8 * reliability * stoutness * stoutness * steps.angle_step * shift[2],
                  kTolerance);
    }
  }

  /// In logarithms and radians: under a thousandth of a step.
  static constexpr double kTolerance = 2e-5;
};
KCF_INSTANTIATE_PROCESSORS(ScaleFilter);

TEST_P(ScaleFilter, ResizesAsRidgeRegressionDoes) { compare(false, {68, 37}); }

TEST_P(ScaleFilter, TurnsAThinBoxAsRidgeRegressionDoes) { compare(true, {95, 21}); }

}  // namespace
}  // namespace kcf::test
