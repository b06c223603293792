// How the straight path competes with the trackers' runs.

#include <gtest/gtest.h>

#include "core/overlap.hpp"
#include "track/fill/blend.hpp"

namespace kcf::filling {
namespace {

cv::Rect2d walker(int frame) { return {4.0 * frame, 0, 40, 100}; }

/// The first object's first gap, of 29 frames, where a run finds `found(frame, backward)`.
template <typename Found>
std::vector<Estimate> blended(const std::vector<LabelledBox>& rows, Found found) {
  const Objects objects = objects_of(rows);
  std::vector<filling::Run> runs{{false}, {true}};
  for (filling::Run& run : runs) {
    for (int step = 1; step <= 30; ++step) {
      run.results.push_back({0, found(run.backward ? 30 - step : step, run.backward), 0, 0.9F});
    }
  }
  const Keyframe& keyframe = objects[0].keyframes[0];
  return blend(keyframe, runs, straight_path(objects, objects[0], keyframe, mean_bend(objects)));
}

/// Around frame 15 the runs stray from the walker, each by another distance.
cv::Rect2d astray(int frame, bool backward) {
  if (std::abs(frame - 15) >= 8) return walker(frame);
  return walker(frame) + cv::Point2d(backward ? 28 : 16, 0);
}

TEST(StraightPath, WinsWithLessConfidenceWhereASteadyWalkerPassesBehindAnother) {
  std::vector<LabelledBox> rows{{1, 1, walker(0)}, {31, 1, walker(30)}};
  const Estimate tracked = blended(rows, astray).at(14);
  EXPECT_LT(overlap(tracked.box, walker(15)), 0.4);
  rows.push_back({61, 1, walker(60)});
  for (const int frame : {1, 31}) rows.push_back({frame, 2, {30, 0, 100, 120}});
  const Estimate straight = blended(rows, astray).at(14);
  EXPECT_GT(overlap(straight.box, walker(15)), 0.8);
  EXPECT_LT(straight.confidence, tracked.confidence / 2);
}

TEST(StraightPath, LosesToRunsThatAgreeAndArriveWhateverLiesBehind) {
  const auto hopper = [](int frame, bool /*backward*/ = false) {
    return cv::Rect2d(100 + frame, 100 - 25 * std::abs(std::sin(frame * CV_PI / 30)), 36, 36);
  };
  for (const cv::Rect2d& behind : {cv::Rect2d(60, 20, 200, 200), cv::Rect2d(100, 90, 66, 50)}) {
    std::vector<LabelledBox> rows;
    for (const int frame : {0, 30, 60}) {
      rows.push_back({frame + 1, 1, hopper(frame)});
      rows.push_back({frame + 1, 2, behind});
    }
    int frame = 0;
    for (const Estimate& estimate : blended(rows, hopper)) {
      EXPECT_NEAR(overlap(estimate.box, hopper(++frame)), 1, 1e-4) << behind.width;
      EXPECT_NEAR(estimate.confidence, 0.9, 1e-4) << behind.width;
    }
    EXPECT_EQ(frame, 29);
  }
}

TEST(StraightPath, IsHardlyChangedByALargeStillRegion) {
  std::vector<LabelledBox> rows{{1, 1, walker(0)}, {31, 1, walker(30)}, {61, 1, walker(0)}};
  const Estimate alone = blended(rows, astray).at(14);
  const double bend = mean_bend(objects_of(rows));
  for (const int frame : {1, 31, 61}) rows.push_back({frame, 2, {0, 0, 400, 300}});
  EXPECT_EQ(mean_bend(objects_of(rows)), bend);
  EXPECT_GT(overlap(blended(rows, astray).at(14).box, alone.box), 0.95);
}

TEST(StraightPath, KnowsWhatCoversItInEachFrame) {
  const Objects objects = objects_of(
      {{1, 1, walker(0)}, {31, 1, walker(30)}, {11, 2, walker(15)}, {21, 2, walker(15)}});
  const StraightPath path = straight_path(objects, objects[0], objects[0].keyframes[0], 0);
  ASSERT_EQ(path.covered.size(), 29U);
  EXPECT_EQ(path.covered[8], 0);
  EXPECT_NEAR(path.covered[9], 0.5, 1e-9);
  EXPECT_NEAR(path.covered[14], 1, 1e-9);
}

}  // namespace
}  // namespace kcf::filling
