// Targets that outrun the search window, and recorders that repeat frames.

#include <functional>

#include "tracking/fixtures.hpp"
#include "tracking/started.hpp"

namespace kcf::test {
namespace {

class FastTarget : public EveryTracker {
 protected:
  FastTarget() { scene = Scene({960, 112}, {10, 40, 24, 24}); }

  /// The frames in which the box is off a target that has gone `way(frame)` pixels.
  int misses(int frames, const std::function<int(int)>& way) const {
    Tracker tracker = started();
    int count = 0;
    for (int i = 1; i < frames; ++i) {
      const cv::Rect2f truth = scene.box() + cv::Point2f(1.0F * way(i), 0);
      if (overlap(tracker.update(scene.frame(truth)).box, truth) < 0.5F) ++count;
    }
    return count;
  }
};
KCF_INSTANTIATE_ENGINES(FastTarget);

TEST_P(FastTarget, IsFollowedAsItAccelerates) {
  EXPECT_EQ(misses(30, [](int i) { return i * i; }), 0);
  EXPECT_EQ(misses(20, [](int i) { return 2 * i * i; }), 0);
}

TEST_P(FastTarget, IsFoundAgainAfterRepeatedFrames) {
  for (const int repeats : {1, 2, 5, 12}) {
    const auto way = [&](int i) { return 10 * (i > 8 && i <= 8 + repeats ? 8 : i); };
    EXPECT_LE(misses(14 + repeats, way), 1) << repeats << " repeats";
  }
}

TEST_P(FastTarget, IsFoundAgainAfterRepeatsAtASpeedBeyondItsWindow) {
  for (const int repeats : {1, 4}) {
    const auto way = [&](int frame) {
      const int i = frame > 22 && frame <= 22 + repeats ? 22 : frame;
      return i < 20 ? i * i : 400 + 40 * (i - 20);
    };
    EXPECT_LE(misses(32, way), 3) << repeats << " repeats";
  }
}

TEST_P(FastTarget, MayStopPauseOrBounce) {
  EXPECT_EQ(misses(45, [](int i) { return 12 * std::min(i, 8); }), 0);
  EXPECT_EQ(misses(20, [](int i) { return 12 * (i < 8 ? i : std::max(8, i - 5)); }), 0);
  EXPECT_EQ(misses(16, [](int i) { return 12 * (8 - std::abs(i - 8)); }), 0);
}

TEST_P(FastTarget, IsSoughtAtItsPoseOnceItsMotionIsCleared) {
  Started one(options(), scene);
  for (int i = 1; i <= 15; ++i) one.run(&Engine::track, scene.shifted(1.0F * i * i, 0));
  TargetState state = one.target.job.state;
  const auto ahead = [&](const TargetState& from) {
    return length_of(search_pose(one.engine->recipe(), from, 0, 0).centre - from.pose.centre);
  };
  EXPECT_GT(ahead(state), 10);
  EXPECT_EQ(ahead(placed(state, state.pose)), 0);
  clear_motion(state);
  EXPECT_EQ(ahead(state), 0);
}

}  // namespace
}  // namespace kcf::test
