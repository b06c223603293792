// What trackers report of a target: its confidence and its status.

#include "tracking/fixtures.hpp"
#include "tracking/started.hpp"

namespace kcf::test {
namespace {

using Believing = EveryTracker;
KCF_INSTANTIATE_ENGINES(Believing);

TEST_P(Believing, StaysLostAfterACut) {
  Tracker tracker = started();
  for (int i = 1; i <= 10; ++i) {
    ASSERT_EQ(tracker.update(scene.shifted(2.0F * i, 0)).status, Status::tracking);
  }
  const cv::Mat other = texture({400, 240}, 11);
  for (int i = 0; i < 40; ++i) {
    ASSERT_EQ(tracker.update(other(cv::Rect(i, 0, 320, 240))).status, Status::lost) << i;
  }
}

TEST_P(Believing, KeepsATargetThatComesToRest) {
  Tracker tracker = started();
  for (int i = 1; i <= 150; ++i) {
    const cv::Rect box = cv::Rect(scene.box()) + cv::Point(3 * std::min(i, 20), 0);
    ASSERT_GT(tracker.update(scene.frame(box)).confidence, 0.9F) << i;
  }
}

TEST_P(Believing, TakesATargetBackThatWasHiddenInPlace) {
  Tracker tracker = started();
  for (int i = 0; i < 5; ++i) tracker.update(scene.frame());
  for (int i = 0; i < 5; ++i) ASSERT_EQ(tracker.update(scene.background()).status, Status::lost);
  for (int i = 0; i < 4; ++i) tracker.update(scene.frame());
  EXPECT_EQ(tracker.update(scene.frame()).status, Status::tracking);
}

TEST_P(Believing, ABlankFrameCostsOnlyItself) {
  for (const int grey : {0, 255}) {
    Tracker tracker = started();
    for (int i = 1; i <= 20; ++i) {
      const cv::Mat frame = scene.shifted(1.0F * i, 0);
      const Result result = tracker.update(
          i == 10 ? cv::Mat(frame.size(), frame.type(), cv::Scalar::all(grey)) : frame);
      ASSERT_EQ(result.status, i == 10 ? Status::lost : Status::tracking) << i;
    }
  }
}

TEST_P(Believing, AnObjectThatIsTakenFromAStillSceneStaysLost) {
  Tracker tracker = started();
  for (int i = 0; i < 20; ++i) tracker.update(scene.frame());
  for (int i = 0; i < 100; ++i)
    ASSERT_EQ(tracker.update(scene.background()).status, Status::lost) << i;
}

TEST_P(Believing, AHigherThresholdChangesNoBox) {
  Options strict = options();
  strict.lost_threshold = 1;
  Tracker doubter = started(strict);
  Tracker tracker = started();
  int doubted = 0;
  for (int i = 1; i <= 8; ++i) {
    const cv::Mat frame = i == 3 ? scene.background() : scene.shifted(2.0F * i, 0);
    const Result result = doubter.update(frame);
    const Result plain = tracker.update(frame);
    ASSERT_EQ(result.box, plain.box);
    EXPECT_EQ(result.status, result.confidence < 1 ? Status::lost : Status::tracking) << i;
    doubted += result.status != plain.status;
  }
  EXPECT_GT(doubted, 0);
}

TEST_P(Believing, TheEvidenceTellsABoxThatMovesWithItsBackground) {
  const auto seen_in = [&](const cv::Mat& frame) {
    return Started(options(), scene).run(&Engine::track, frame).seen;
  };
  const cv::Point step(12, 0);
  const cv::Mat first = scene.frame();
  cv::Mat panned;
  cv::warpAffine(first, panned, cv::Matx23f(1, 0, 12, 0, 1, 0), first.size());
  const Observation together = seen_in(panned);
  const Observation alone = seen_in(scene.frame(cv::Rect(scene.box()) + step));
  EXPECT_GT(together.window_likeness, 0.85F);
  EXPECT_LT(alone.window_likeness, together.window_likeness - 0.15F);
  for (const Observation& seen : {together, alone}) {
    EXPECT_GT(seen.box_likeness, 0.8F);
    EXPECT_GT(seen.given_likeness, 0.8F);
    EXPECT_NEAR(seen.jump, 12 / scene.box().width, 0.03F);
    EXPECT_LT(seen.rival_score, 0.6F * seen.score);
  }
  EXPECT_LT(seen_in(texture(first.size(), 11)).window_likeness, 0.4F);
}

TEST_P(Believing, ACopyOfAModelEqualsIt) {
  Started one(options(), scene);
  const std::vector<float> first = one.model();
  one.engine->reserve(1, 1);
  const Engine::OwnedModel copy = one.engine->make_model();
  one.engine->copy_model(one.target.job.model, copy.get());
  one.run(&Engine::track, scene.shifted(4, 3));
  const auto bytes = [](const std::vector<float>& values) {
    return std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  };
  EXPECT_FALSE(bytes(one.model()) == bytes(first));
  one.engine->copy_model(copy.get(), one.target.job.model);
  EXPECT_TRUE(bytes(one.model()) == bytes(first));
}

}  // namespace
}  // namespace kcf::test
