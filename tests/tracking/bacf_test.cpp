// The background-aware filter against plain linear algebra on all shifts of a patch.

#include "tracking/colour_reference.hpp"
#include "tracking/processors.hpp"
#include "tracking/rig.hpp"

namespace kcf::test {
namespace {

/// The matrix that takes a filter to its response. A row is the features moved back by one cyclic
/// shift, and the middle cell's row has no shift.
Plane all_shifts(const Planes& features) {
  const int width = features[0].cols;
  const int height = features[0].rows;
  Plane matrix(width * height, width * height * static_cast<int>(features.size()));
  for (int row = 0; row < matrix.rows; ++row) {
    const int right = row % width - width / 2 + width;
    const int down = row / width - height / 2 + height;
    double* next = matrix[row];
    for (const Plane& plane : features) {
      for (int y = 0; y < height; ++y) {
        const double* line = plane[(y + down) % height];
        for (int x = 0; x < width; ++x) *next++ = line[(x + right) % width];
      }
    }
  }
  return matrix;
}

/// A Gaussian on the middle cell that wraps round, as a column.
Plane wrapped_gaussian(cv::Size grid, double sigma) {
  const auto along = [&](int i, int size) {
    double sum = 0;
    for (const int distance : {i - size / 2 - size, i - size / 2, i - size / 2 + size})
      sum += std::exp(-distance * distance / (2 * sigma * sigma));
    return sum;
  };
  Plane label(grid.area(), 1);
  for (int i = 0; i < label.rows; ++i)
    label(i) = along(i % grid.width, grid.width) * along(i / grid.width, grid.height);
  return label;
}

class ReferenceBacf {
 public:
  ReferenceBacf(const Planes& first, cv::Size2d box, const FilterSettings& settings)
      : grid_(first[0].size()),
        mu_(1.0 * settings.regularisation * grid_.area()),
        label_(wrapped_gaussian(grid_, settings.label_sigma * std::sqrt(box.area()))),
        mean_(all_shifts(first)),
        filter_(mean_.cols, 1, 0.0) {
    const Plane inside = box_mask(grid_, {grid_.width / 2.0, grid_.height / 2.0}, box * 1.15);
    support_ = cv::repeat(inside.reshape(1, grid_.area()), static_cast<int>(first.size()), 1);
    solve(4);
  }

  Plane respond(const Planes& features) const {
    return Plane(all_shifts(features) * filter_).reshape(1, grid_.height);
  }

  void learn(const Planes& features, double rate) {
    mean_ = blended(mean_, all_shifts(features), rate);
    solve(1);
  }

 private:
  /// The g that minimises |X g - y|^2 + mu |g - f|^2 is f + X' (X X' + mu I)^-1 (y - X f).
  void solve(int rounds) {
    const Plane system(mean_ * mean_.t() + mu_ * Plane::eye(mean_.rows, mean_.rows));
    for (int round = 0; round < rounds; ++round) {
      Plane dual;
      cv::solve(system, label_ - mean_ * filter_, dual);
      filter_ = Plane(filter_ + mean_.t() * dual).mul(support_);
    }
  }

  cv::Size grid_;
  double mu_;
  Plane label_;
  Plane mean_;
  Plane filter_;
  Plane support_;
};

using BackgroundAwareFilter = EveryProcessor;
KCF_INSTANTIATE_PROCESSORS(BackgroundAwareFilter);

TEST_P(BackgroundAwareFilter, RespondsAsItsLeastSquaresSolutionDoes) {
  constexpr float kRate = 12;
  for (const Grid grid : {Grid{12, 8}, Grid{11, 9}}) {
    SCOPED_TRACE(grid.width);
    Recipe recipe = preset_recipe(Preset::accurate);
    recipe.grid = grid;
    // The engine cuts the label's spectrum off, which changes a narrow one.
    recipe.filter.label_sigma = 0.3F;
    Rig rig(options(Preset::accurate), recipe, {31, 15});
    ReferenceBacf bacf(reference_features(rig.first_patch(), recipe), rig.box_in_cells(),
                       recipe.filter);
    const ReferenceColours colours(rig.first_patch(), rig.box_in_cells());

    const Step first = rig.track(rig.frame({4, -2.5F}), kRate);
    const Planes features = colours.masked_features(first.patch, recipe, recipe.colour.mask);
    EXPECT_GT(first.seen.peak, 0.3);
    EXPECT_LT(difference(first.response, bacf.respond(features)), 2e-4);

    ASSERT_GT(first.state.confidence, 0.3) << "or else it learns less";
    bacf.learn(recentred(features, first.offset), kRate * recipe.filter.learning_rate);
    ReferenceColours later = colours;
    later.learn({first.patch, rig.box_in_cells(), first.offset},
                kRate * recipe.colour.learning_rate);
    const Step second = rig.track(rig.frame({-7, 3}));
    EXPECT_LT(difference(second.response, bacf.respond(later.masked_features(second.patch, recipe,
                                                                             recipe.colour.mask))),
              2e-4);
  }
}

}  // namespace
}  // namespace kcf::test
