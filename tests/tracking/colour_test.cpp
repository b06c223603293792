// The colour model against its definition: histograms, likelihood, mask and score.

#include "tracking/colour_reference.hpp"
#include "tracking/processors.hpp"
#include "tracking/rig.hpp"

namespace kcf::test {
namespace {

constexpr float kColourRate = 10;

/// No edge of the box, of its inner part or of the band passes through the middle of a cell.
const cv::Size2f kBox(68, 37);

void expect_histograms(const Rig& rig, const ReferenceColours& colours) {
  EXPECT_LT(difference(rig.read(&Model::target_colours, kColourBins), colours.target), 1e-6);
  EXPECT_LT(difference(rig.read(&Model::background_colours, kColourBins), colours.background),
            1e-6);
  EXPECT_LT(difference(rig.read(&Model::colour_likelihood, kColourBins), colours.likelihood()),
            1e-5);
}

/// How far the model's mean patch is from `features`, as a share of their norm.
double mean_patch_error(const Rig& rig, const Planes& features) {
  const Grid grid = rig.recipe().grid;
  const cv::Mat stored = rig.read(&Model::mean_patch, 2 * grid.bins() * rig.recipe().channels())
                             .reshape(2, grid.height * rig.recipe().channels());
  cv::Mat expected;
  for (const Plane& plane : features) {
    cv::Mat spectrum;
    cv::dft(plane, spectrum, cv::DFT_COMPLEX_OUTPUT);
    expected.push_back(spectrum.colRange(0, grid.bin_columns()));
  }
  return cv::norm(stored, expected) / cv::norm(expected);
}

/// The score of each position, given the filter's response and the cells' likelihood.
Plane reference_score(const Plane& response, const Plane& likelihood, cv::Size2d box,
                      const Recipe& recipe) {
  const cv::Size grid = response.size();
  // The likelihood's sum over a box, and the area of that box within the patch.
  const auto sum_over = [&](cv::Point shift, cv::Size2d size) {
    Plane across(grid.width, 1);
    Plane down(1, grid.height);
    for (int x = 0; x < grid.width; ++x)
      across(x) = share_within(x, grid.width / 2.0 + shift.x, size.width);
    for (int y = 0; y < grid.height; ++y)
      down(y) = share_within(y, grid.height / 2.0 + shift.y, size.height);
    return std::pair(Plane(down * likelihood * across)(0), cv::sum(across)[0] * cv::sum(down)[0]);
  };
  Plane score(grid);
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const cv::Point shift(x - grid.width / 2, y - grid.height / 2);
      const auto [around, area] = sum_over(shift, box * 1.6);
      const double colour = sum_over(shift, box).first / box.area() - 0.7 * around / area;
      const double radius = std::hypot(2.0 * shift.x / grid.width, 2.0 * shift.y / grid.height);
      score(y, x) = std::lerp(response(y, x), colour, 1.0 * recipe.colour.weight) *
                    (1 - recipe.window.displacement_penalty * radius * radius);
    }
  }
  return score;
}

/// The cells from the middle to the top of the Gaussians through the best score and its neighbours.
cv::Point2d reference_offset(const Plane& score) {
  cv::Point best;
  cv::minMaxLoc(score, nullptr, nullptr, nullptr, &best);
  const auto refined = [&](cv::Point step) {
    return parabola_top(std::log(score(best - step)), std::log(score(best)),
                        std::log(score(best + step)));
  };
  return cv::Point2d(best - cv::Point(score.cols / 2, score.rows / 2)) +
         cv::Point2d(refined({1, 0}), refined({0, 1}));
}

class ColourModel : public EveryProcessor {
 protected:
  /// `standard`, and the same on odd sides, where a position lies in the middle of a cell.
  static std::array<Recipe, 2> recipes() {
    Recipe odd;
    odd.grid = {21, 19};
    return {Recipe(), odd};
  }
};
KCF_INSTANTIATE_PROCESSORS(ColourModel);

TEST_P(ColourModel, KeepsRunningHistogramsOfTheBoxAndTheBandAroundIt) {
  for (const Recipe& recipe : recipes()) {
    SCOPED_TRACE(recipe.grid.width);
    Rig rig(options(Preset::standard), recipe, kBox);
    ReferenceColours colours(rig.first_patch(), rig.box_in_cells());
    expect_histograms(rig, colours);

    const Step step = rig.track(rig.frame({10, -5}), kColourRate);
    ASSERT_GT(step.state.confidence, 0.3) << "or else it learns less";
    colours.learn({step.patch, rig.box_in_cells(), step.offset},
                  kColourRate * recipe.colour.learning_rate);
    expect_histograms(rig, colours);
  }
}

TEST_P(ColourModel, MasksTheFeaturesThatTheFilterLearns) {
  // The fused route holds the spectra at half precision, which is good to 2^-11 of each.
  const double tolerance = GetParam().backend == Backend::cuda ? 1e-3 : 1e-4;
  const Recipe recipe;
  Rig rig(options(Preset::standard), recipe, kBox);
  const ReferenceColours colours(rig.first_patch(), rig.box_in_cells());
  Planes mean = colours.masked_features(rig.first_patch(), recipe, recipe.colour.first_mask);
  EXPECT_LT(mean_patch_error(rig, mean), tolerance);

  const Step step = rig.track(rig.frame({10, -5}), 40);
  ASSERT_GT(step.state.confidence, 0.3) << "or else it learns less";
  const Planes now =
      recentred(colours.masked_features(step.patch, recipe, recipe.colour.mask), step.offset);
  for (std::size_t i = 0; i < mean.size(); ++i)
    mean[i] = blended(mean[i], now[i], 40 * recipe.filter.learning_rate);
  EXPECT_LT(mean_patch_error(rig, mean), tolerance);
}

TEST_P(ColourModel, JoinsTheResponseInTheScoreOfAPosition) {
  for (const Recipe& recipe : recipes()) {
    Rig rig(options(Preset::standard), recipe, kBox);
    const ReferenceColours colours(rig.first_patch(), rig.box_in_cells());
    // On the small grid, the second move takes the box's surroundings out of the patch.
    for (const Vec2 move : {Vec2{8, -5.5F}, Vec2{-20, 13}}) {
      SCOPED_TRACE(cv::format("%d cells wide, moved by %g", recipe.grid.width, move.x));
      const Step step = rig.track(rig.frame(move));
      const cv::Point2d expected = reference_offset(reference_score(
          step.response, colours.likelihood(step.patch), rig.box_in_cells(), recipe));
      EXPECT_NEAR(step.offset.x, expected.x, 1e-4);
      EXPECT_NEAR(step.offset.y, expected.y, 1e-4);
    }
  }
}

}  // namespace
}  // namespace kcf::test
