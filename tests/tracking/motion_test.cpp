// Following targets whose true motion is known, and knowing when they are gone.

#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using Motion = EveryTracker;
KCF_INSTANTIATE_ENGINES(Motion);

TEST_P(Motion, RecoversASubPixelShift) {
  const cv::Mat moved = scene.frame();
  cv::warpAffine(scene.frame(), moved, cv::Matx23d(1, 0, 2.5, 0, 1, -1.25), moved.size());
  const cv::Point2f found = centre_of(started().update(moved).box) - centre_of(scene.box());
  EXPECT_NEAR(found.x, 2.5F, 0.4F);
  EXPECT_NEAR(found.y, -1.25F, 0.4F);
}

TEST_P(Motion, NeverLosesOrLeavesAStillScene) {
  cv::Mat grey;
  cv::cvtColor(scene.frame(), grey, cv::COLOR_BGR2GRAY);
  for (const cv::Mat& frame : {scene.frame(), grey}) {
    Tracker tracker(options());
    tracker.init(frame, scene.box());
    Result result;
    for (int i = 0; i < 100; ++i) {
      result = tracker.update(frame);
      ASSERT_GT(result.confidence, 0.8F) << "frame " << i;
      ASSERT_EQ(result.status, Status::tracking);
    }
    EXPECT_TRUE(near(result.box, scene.box(), 0.01F));
  }
}

TEST_P(Motion, FollowsATargetOverAStillBackground) {
  for (const Kernel kernel : {options().kernel, Kernel::linear}) {
    Options settings = options();
    settings.kernel = kernel;
    Tracker tracker = started(settings);
    for (int i = 1; i <= 30; ++i) {
      const cv::Rect2f truth = scene.box() + cv::Point2f(3.0F * i, -1.5F * i);
      const Result result = tracker.update(scene.frame(truth));
      ASSERT_GT(overlap(result.box, truth), 0.75F) << "frame " << i;
      ASSERT_EQ(result.status, Status::tracking);
    }
  }
}

TEST_P(Motion, FollowsGrowthAndShrinking) {
  for (const float rate : {1.015F, 0.985F}) {
    Tracker tracker = started();
    float side = scene.box().width;
    Result result;
    for (int i = 0; i < 30; ++i) {
      side *= rate;
      result = tracker.update(scene.frame({160 - side / 2 + 2.0F * i, 120 - side / 2, side, side}));
    }
    EXPECT_NEAR(std::sqrt(result.box.area()) / side, 1, 0.1) << "rate " << rate;
  }
}

TEST_P(Motion, FollowsAHalfTurn) {
  Options settings = options();
  settings.rotation = true;
  scene = Scene({320, 240}, {130, 100, 60, 40});
  // `classic` searches in steps of 10 degrees.
  const double tolerance = preset() == Preset::classic ? 10 : 5;
  for (const float step : {2.0F, -2.0F}) {
    Tracker tracker = started(settings);
    for (int i = 1; i <= 90; ++i) {
      const cv::Rect2f truth = scene.box() + cv::Point2f(0.5F * i, 0);
      const Result result = tracker.update(scene.frame(truth, step * i));
      ASSERT_NEAR(std::remainder(result.angle - step * i, 360), 0, tolerance) << "frame " << i;
      ASSERT_GT(overlap(result.box, truth), 0.75F) << "frame " << i;
    }
  }
}

TEST_P(Motion, ReportsNoAngleWithoutRotation) {
  Options settings = options();
  settings.rotation = false;
  EXPECT_EQ(started(settings).update(scene.frame(scene.box(), 8)).angle, 0);
}

/// Flat patches of colour with sharp edges, which smear into convincing streaks at a frame's
/// border.
cv::Mat patchwork(cv::Size size, int seed) {
  cv::Mat image;
  cv::resize(texture(size / 10, seed, 0.6), image, size, 0, 0, cv::INTER_NEAREST);
  return image;
}

TEST_P(Motion, LosesATargetThatLeavesAPiecewiseSmoothScene) {
  for (int seed = 0; seed < 3; ++seed) {
    const auto frame = [&](int x) {
      cv::Mat wide = patchwork({600, 240}, seed);
      patchwork({40, 40}, seed + 50).copyTo(wide(cv::Rect(x, 100, 40, 40)));
      return wide.colRange(0, 320);
    };
    Tracker tracker(options());
    tracker.init(frame(240), {240, 100, 40, 40});
    Result result;
    for (int i = 1; i <= 50; ++i) result = tracker.update(frame(240 + 5 * i));
    EXPECT_EQ(result.status, Status::lost) << "seed " << seed;
    EXPECT_LT(result.box.width, 60) << "seed " << seed;
  }
}

TEST_P(Motion, HoldsABoxWithoutTextureBesideStrongEdges) {
  cv::Mat frame = patchwork({320, 240}, 1);
  texture({50, 50}, 2).convertTo(frame(cv::Rect(135, 95, 50, 50)), CV_8U, 0.03, 120);
  Tracker tracker(options());
  tracker.init(frame, scene.box());
  for (int i = 0; i < 3; ++i) {
    const Result result = tracker.update(frame);
    EXPECT_TRUE(near(result.box, scene.box(), 0.25F));
    EXPECT_EQ(result.status, Status::tracking);
  }
}

TEST_P(Motion, IsLostBelowTheThresholdGiven) {
  for (const float threshold : {0.0F, 0.7F}) {
    Options settings = options();
    settings.lost_threshold = threshold;
    const Result result = started(settings).update(scene.background());
    EXPECT_LT(result.confidence, 0.7F);
    EXPECT_EQ(result.status, threshold > 0 ? Status::lost : Status::tracking);
  }
}

TEST_P(Motion, StartsFromACorrection) {
  Tracker tracker = started();
  const cv::Rect2f elsewhere(30, 160, 52, 52);
  tracker.correct(elsewhere + cv::Point2f(10, 0));
  const Result result = tracker.update(scene.frame(elsewhere));
  EXPECT_TRUE(near(result.box, elsewhere, 3));
  EXPECT_EQ(result.status, Status::tracking);
}

TEST_P(Motion, FollowsOnAnyGrid) {
  for (const cv::Size patch : {cv::Size(100, 76), cv::Size(64, 128), cv::Size(262, 150)}) {
    Options settings = options();
    settings.patch_size = patch;
    Tracker tracker = started(settings);
    Result result;
    for (int i = 1; i <= 5; ++i) result = tracker.update(scene.shifted(3.0F * i, 2.0F * i));
    EXPECT_GT(overlap(result.box, scene.box() + cv::Point2f(15, 10)), 0.7F) << patch;
  }
}

/// What trackers are known to get wrong, and so is tried on every transform too.
using Holding = EveryTracker;
KCF_INSTANTIATE_BACKENDS(Holding);

TEST_P(Holding, KeepsAFractionalBoxOnTheSameFrame) {
  const cv::Rect2f box(64.68F, 41.68F, 32.637F, 32.637F);
  for (int seed = 0; seed < 8; ++seed) {
    const cv::Mat frame = Scene({320, 240}, {61, 38, 40, 40}, seed).frame();
    Tracker tracker(options());
    tracker.init(frame, box);
    EXPECT_TRUE(near(tracker.update(frame).box, box, 0.25F)) << "seed " << seed;
  }
}

TEST_P(Holding, LosesACoveredTargetAndFindsItInPlace) {
  const auto covered = [&](int width) {
    cv::Mat frame = scene.frame();
    const cv::Rect cover(130, 90, 10 + width, 60);
    texture(cover.size(), 7).copyTo(frame(cover));
    return frame;
  };
  Tracker tracker = started();
  Result visible;
  for (int i = 0; i < 5; ++i) visible = tracker.update(scene.frame());
  const Result half = tracker.update(covered(20));
  Result hidden;
  for (int i = 0; i < 5; ++i) hidden = tracker.update(covered(50));
  EXPECT_GT(visible.confidence, half.confidence);
  EXPECT_GT(half.confidence, hidden.confidence);
  EXPECT_EQ(half.status, Status::tracking);
  for (int i = 0; i < 30; ++i) ASSERT_EQ(tracker.update(covered(50)).status, Status::lost);

  Result back;
  for (int i = 0; i < 5; ++i) back = tracker.update(scene.frame());
  EXPECT_EQ(back.status, Status::tracking);
  EXPECT_GT(overlap(back.box, scene.box()), 0.8F);
}

TEST_P(Holding, LearnsNothingOnceTheTargetHasLeft) {
  Tracker tracker = started();
  Result gone;
  for (int i = 1; i <= 45; ++i) gone = tracker.update(scene.shifted(5.0F * i, 0));
  ASSERT_EQ(gone.status, Status::lost);
  const auto response = [&] {
    tracker.correct(scene.box());
    return tracker.inspect(scene.frame()).responses.front();
  };
  const cv::Mat before = response();
  tracker.correct(gone.box);
  for (int i = 0; i < 500; ++i) {
    const Result result = tracker.update(scene.background());
    ASSERT_TRUE(sane(result));
    ASSERT_EQ(result.status, Status::lost);
    ASSERT_EQ(result.box.size(), gone.box.size());
  }
  EXPECT_EQ(cv::norm(before, response()), 0);
}

TEST_P(Holding, TakesADetectorsCorrectionsAndKeepsItsIdAndModel) {
  MultiTracker many(options());
  many.add(scene.frame(), scene.box());
  many.remove(0);
  const TargetId id = many.add(scene.frame(), scene.box());
  for (int i = 1; i <= 65; ++i) {
    const cv::Rect2f truth = scene.box() + cv::Point2f(1.0F * i, -0.5F * i);
    const cv::Mat frame = scene.frame(truth);
    const Result result = many.update(frame).at(0);
    ASSERT_EQ(result.id, id);
    ASSERT_GT(overlap(result.box, truth), 0.7F) << "frame " << i;
    if (i % 30 != 0) continue;
    const auto response_from = [&](const cv::Rect2f& box) {
      many.correct(id, box);
      return many.inspect(frame, id).responses.front();
    };
    const cv::Rect2f detected = truth + cv::Point2f(10, 0);
    const cv::Mat before = response_from(truth);
    EXPECT_GT(cv::norm(before, response_from(detected), cv::NORM_INF), 0.1);
    EXPECT_EQ(cv::norm(before, response_from(truth)), 0);
    many.correct(id, detected);
  }
}

}  // namespace
}  // namespace kcf::test
