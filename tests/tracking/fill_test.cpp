// How the straight path competes with the trackers' runs.

#include <gtest/gtest.h>

#include "core/overlap.hpp"
#include "track/fill/blend.hpp"

namespace kcf::filling {
namespace {

cv::Rect2d walker(int frame) { return {4.0 * frame, 0, 40, 100}; }

/// The overlap with the walker in frame 15, where the runs have strayed from it by half its width.
double overlap_halfway(const std::vector<LabelledBox>& rows) {
  const Objects objects = objects_of(rows);
  std::vector<filling::Run> runs{{false}, {true}};
  for (filling::Run& run : runs) {
    for (int step = 1; step <= 30; ++step) {
      const int frame = run.backward ? 30 - step : step;
      const cv::Point2d stray(std::abs(frame - 15) < 8 ? 20 : 0, 0);
      run.results.push_back({0, walker(frame) + stray, 0, 0.9F});
    }
  }
  const Keyframe& keyframe = objects[0].keyframes[0];
  const StraightPath path = straight_path(objects, objects[0], keyframe, mean_bend(objects));
  return overlap(blend(keyframe, runs, path).at(14).box, walker(15));
}

TEST(StraightPath, WinsWhereASteadyWalkerPassesBehindAnother) {
  std::vector<LabelledBox> rows{{1, 1, walker(0)}, {31, 1, walker(30)}};
  EXPECT_LT(overlap_halfway(rows), 0.4);
  rows.push_back({61, 1, walker(60)});
  for (const int frame : {1, 31}) rows.push_back({frame, 2, {30, 0, 100, 120}});
  EXPECT_GT(overlap_halfway(rows), 0.8);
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
