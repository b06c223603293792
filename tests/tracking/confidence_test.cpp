// The observation, the confidence and the learning weight against their definitions.

#include "tracking/box_hog_reference.hpp"
#include "tracking/colour_reference.hpp"
#include "tracking/processors.hpp"

namespace kcf::test {
namespace {

/// The box's description, less each cell's mean.
Plane reference_edges(const cv::Mat& patch, cv::Size2d box, cv::Point2d offset = {}) {
  Plane edges = reference_box_hog(patch, box, offset);
  for (int cell = 0; cell < edges.rows; ++cell) edges.row(cell) -= cv::mean(edges.row(cell));
  return edges;
}

double similarity(const Plane& a, const Plane& b) {
  return (a.dot(b) + 0.0225) / std::sqrt((a.dot(a) + 0.05) * (b.dot(b) + 0.05));
}

/// The response at the cell nearest to where the target was seen, plus what the curve through its
/// neighbours rises within that cell on each axis: a Gaussian, or a parabola if one is near zero.
double reference_peak(const Step& step) {
  const Plane& response = step.response;
  const cv::Point cell(cvRound(step.offset.x) + response.cols / 2,
                       cvRound(step.offset.y) + response.rows / 2);
  const auto top = [](double before, double middle, double after) {
    if (before + after >= 2 * middle) return middle;
    const double x = std::clamp(parabola_top(before, middle, after), -0.5, 0.5);
    return before * x * (x - 1) / 2 + middle * (1 - x * x) + after * x * (x + 1) / 2;
  };
  const double middle = response(cell);
  double peak = middle;
  for (const cv::Point along : {cv::Point(1, 0), cv::Point(0, 1)}) {
    const double before = response(cell - along);
    const double after = response(cell + along);
    peak += std::min({before, middle, after}) > 0.05 * std::abs(middle)
                ? std::exp(top(std::log(before), std::log(middle), std::log(after))) - middle
                : top(before, middle, after) - middle;
  }
  return peak;
}

/// The share of a box that lies in the rig's frames.
double share_in_frame(const Pose& pose) {
  const cv::Rect2d box = box_of(pose);
  return (box & cv::Rect2d(0, 0, 320, 240)).area() / box.area();
}

/// Keeps its own templates beside a rig's engine, and checks each step of that against them.
class ReferenceConfidence {
 public:
  explicit ReferenceConfidence(Rig& rig)
      : rig_(rig),
        colours_(rig.first_patch(), rig.box_in_cells()),
        confident_colours_(colours_.target.clone()),
        first_edges_(reference_edges(rig.first_patch(), rig.box_in_cells())),
        confident_edges_(first_edges_.clone()) {}

  /// Tracks in `frame`, and returns the confidence.
  double check(const char* name, const cv::Mat& frame, float mean_peak) {
    SCOPED_TRACE(name);
    rig_.state().mean_peak = mean_peak;
    const Step step = rig_.track(frame, kRate);
    const Plane edges = reference_edges(step.patch, rig_.box_in_cells(), step.offset);
    const ReferenceColours now(step.patch, rig_.box_in_cells(), step.offset);
    const double peak = reference_peak(step);
    const double first = similarity(edges, first_edges_);
    const double confident = similarity(edges, confident_edges_);
    double overlap = 0;
    for (int bin = 0; bin < kColourBins; ++bin)
      overlap += std::sqrt(now.target(bin) * confident_colours_(bin));
    const double contrast = std::max(colours_.likelihood().dot(now.target - now.background), 0.0);
    EXPECT_NEAR(step.seen.peak, peak, kTolerance);
    EXPECT_NEAR(step.seen.first_similarity, first, kTolerance);
    EXPECT_NEAR(step.seen.confident_similarity, confident, kTolerance);
    EXPECT_NEAR(step.seen.colour_overlap, overlap, kTolerance);
    EXPECT_NEAR(step.seen.colour_contrast, contrast, kTolerance);

    const double peak_ratio = std::clamp(peak / mean_peak, 0.0, 1.0);
    const double log_odds = -4.45 + 1.5 * std::clamp(peak, 0.0, 1.0) + 3 * first + 3 * confident +
                            (2 + 6.5 * overlap) * contrast - 8 * std::max(0.4 - peak_ratio, 0.0) -
                            16 * std::max(0.6 - share_in_frame(step.seen.pose), 0.0);
    // In log odds, which do not flatten out near 0 and 1.
    EXPECT_NEAR(std::log(step.state.confidence / (1.0 - step.state.confidence)), log_odds, 5e-3);
    const double confidence = 1 / (1 + std::exp(-log_odds));
    const bool lost = confidence < rig_.recipe().lost_threshold;
    EXPECT_EQ(step.state.frames_lost, lost ? 1 : 0);

    const double in_view = std::clamp((share_in_frame(step.state.pose) - 0.7) / 0.25, 0.0, 1.0);
    const double weight = std::pow(peak_ratio, rig_.recipe().reliability_power) *
                          std::min(confidence / 0.3, 1.0) * in_view;
    if (!lost) learn(edges, now, kRate * weight, confidence > 0.9);
    EXPECT_LT(difference(rig_.read(&Model::colour_likelihood, kColourBins), colours_.likelihood()),
              1e-3);
    return confidence;
  }

 private:
  static constexpr float kRate = 8;
  static constexpr double kTolerance = 1e-4;

  void learn(const Plane& edges, const ReferenceColours& now, double weight, bool confident) {
    colours_.learn(now, weight * rig_.recipe().colour.learning_rate);
    if (!confident) return;
    confident_edges_ = blended(confident_edges_, edges, weight * 0.03);
    confident_colours_ = blended(confident_colours_, now.target, weight * 0.03);
  }

  Rig& rig_;
  ReferenceColours colours_;
  Plane confident_colours_;
  Plane first_edges_;
  Plane confident_edges_;
};

using Confidence = EveryProcessor;
KCF_INSTANTIATE_PROCESSORS(Confidence);

TEST_P(Confidence, AndWhatItLetsATargetLearnFollowTheirDefinitions) {
  for (const Preset preset : {Preset::standard, Preset::accurate}) {
    SCOPED_TRACE(to_string(preset));
    Rig rig(options(preset), preset_recipe(preset), {68, 37});
    ReferenceConfidence reference(rig);
    EXPECT_GT(reference.check("turned", rig.frame({6, -4}, {1, 1}, 1.5F), 0.7F), 0.9);

    cv::Mat faded;
    cv::cvtColor(rig.frame({-4, 1}), faded, cv::COLOR_BGR2GRAY);
    cv::cvtColor(faded, faded, cv::COLOR_GRAY2BGR);
    EXPECT_THAT(reference.check("without colour, on a collapsed peak", faded, 4),
                testing::AllOf(testing::Gt(0.06), testing::Lt(0.29)));

    rig.state().pose.centre.x = 300;
    EXPECT_GT(reference.check("leaving", rig.frame({139, 1}), 0.5F), 0.3);
    rig.state().pose.centre.x = 318;
    reference.check("half out of view", rig.frame({161, 1}), 0.5F);

    EXPECT_LT(reference.check("gone", texture({320, 240}, 9), 0.7F), 0.06);
  }
}

}  // namespace
}  // namespace kcf::test
