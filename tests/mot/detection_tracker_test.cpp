#include "kcf/detection_tracker.hpp"

#include <limits>

#include "mot/objects.hpp"
#include "support/device_image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class DetectAndTrack : public EveryTracker {
 protected:
  void start(const TrackRules& rules = {}) {
    Options settings = options();
    settings.threads = 1;
    tracker_ = DetectionTracker(settings, rules);
  }

  /// A frame with `objects`, of which the detector finds `found`.
  std::vector<Result> detect(const Boxes& objects, const Boxes& found) {
    return tracker_.update(picture(objects), found);
  }

  std::vector<Result> carry(const Boxes& objects, int frames = 1) {
    for (int i = 1; i < frames; ++i) tracker_.update(picture(objects));
    return tracker_.update(picture(objects));
  }

  const cv::Rect2f a_ = at(60, 100);
  const cv::Rect2f b_ = at(300, 40);
  DetectionTracker tracker_;
};

KCF_INSTANTIATE_ENGINES(DetectAndTrack);

TEST_P(DetectAndTrack, ReportsADetectionInItsOwnFrameAndCarriesItOn) {
  start();
  EXPECT_THAT(carry({a_}), IsEmpty());
  EXPECT_EQ(detect({a_}, {a_}).at(0).box, a_);
  for (int i = 1; i <= 15; ++i) {
    const cv::Rect2f truth = at(60 + 4 * i, 100 - 2 * i);
    const std::vector<Result> results = carry({truth});
    ASSERT_THAT(ids(results), ElementsAre(0));
    EXPECT_GT(overlap(results[0].box, truth), 0.75F);
  }
}

TEST_P(DetectAndTrack, ADetectionCorrectsTheBoxAndKeepsTheId) {
  start();
  detect({a_}, {{44, 90, 60, 56}});
  carry({a_}, 3);
  EXPECT_EQ(detect({a_}, {a_}).at(0).box, a_);
  const std::vector<Result> results = carry({a_}, 3);
  ASSERT_THAT(ids(results), ElementsAre(0));
  EXPECT_GT(overlap(results[0].box, a_), 0.85F);
}

TEST_P(DetectAndTrack, KeepsTheIdsOfTargetsThatCross) {
  start();
  for (int i = 0; i <= 60; ++i) {
    const Boxes truth{at(60 + 4 * i, 100), at(240 - 4 * i, 104)};
    if (i % 15 != 0) {
      carry(truth);
      continue;
    }
    const auto results = detect(truth, i == 0 ? truth : Boxes{truth[1], truth[0]});
    ASSERT_THAT(ids(results), ElementsAre(0, 1)) << "frame " << i;
    EXPECT_EQ(results[0].box, truth[0]) << "frame " << i;
  }
}

TEST_P(DetectAndTrack, AHiddenTargetIsNotReportedAndComesBackElsewhereUnderItsId) {
  start();
  detect({a_, b_}, {a_, b_});
  carry({a_, b_}, 3);
  EXPECT_THAT(ids(carry({{}, b_}, 5)), ElementsAre(1));
  EXPECT_THAT(ids(detect({{}, b_}, {b_})), ElementsAre(1));
  carry({{}, b_}, 15);
  const cv::Rect2f back = at(210, 130);
  const cv::Rect2f stranger = at(110, 170);
  const auto results = detect({back, b_, stranger}, {stranger, b_, back});
  ASSERT_THAT(ids(results), ElementsAre(0, 1, 2));
  EXPECT_EQ(results[0].box, back);
}

TEST_P(DetectAndTrack, AStrangerDoesNotInheritALostId) {
  start();
  detect({a_}, {a_});
  carry({}, 20);
  const cv::Rect2f stranger = at(130, 120);
  EXPECT_THAT(ids(detect({{}, stranger}, {stranger})), ElementsAre(1));
}

TEST_P(DetectAndTrack, ATrackThatTheDetectorKeepsMissingIsLostAndThenForgotten) {
  start({.max_misses = 1, .max_lost_frames = 4});
  for (const int lost_frames : {4, 5}) {
    EXPECT_THAT(ids(detect({a_}, {a_})), ElementsAre(0));
    EXPECT_THAT(ids(detect({a_}, {})), ElementsAre(0));
    EXPECT_THAT(detect({a_}, {}), IsEmpty());
    EXPECT_THAT(carry({a_}, lost_frames - 1), IsEmpty());
  }
  EXPECT_THAT(ids(detect({a_}, {a_})), ElementsAre(1));
}

TEST_P(DetectAndTrack, AFalseAlarmGetsNoIdIfTwoDetectionsAreAskedFor) {
  start({.min_detections = 2});
  EXPECT_THAT(detect({a_}, {b_, a_}), IsEmpty());
  EXPECT_THAT(carry({a_}), IsEmpty());
  EXPECT_THAT(ids(detect({a_}, {a_})), ElementsAre(0));
  EXPECT_THAT(ids(detect({a_}, {b_, a_})), ElementsAre(0));
}

TEST_P(DetectAndTrack, TwoTracksOnOneObjectBecomeOne) {
  start();
  EXPECT_THAT(ids(detect({a_}, {a_, at(68, 106)})), ElementsAre(0, 1));
  EXPECT_THAT(ids(detect({a_}, {a_})), ElementsAre(0));
}

TEST_P(DetectAndTrack, KeepsTheAngleOnFramesWithADetection) {
  Options settings = options();
  settings.rotation = true;
  DetectionTracker tracker(settings);
  tracker.update(scene.frame(), {scene.box()});
  float before = 0;
  for (int i = 1; i <= 8; ++i)
    before = tracker.update(scene.frame(scene.box(), 3.0F * i)).at(0).angle;
  ASSERT_GT(before, 10);
  const cv::Mat turned = scene.frame(scene.box(), 24);
  EXPECT_NEAR(tracker.update(turned, {scene.box()}).at(0).angle, before, 8);
  // So different a box gets a new filter.
  EXPECT_NEAR(tracker.update(turned, {{125, 85, 70, 70}}).at(0).angle, before, 8);
  EXPECT_NEAR(tracker.update(turned).at(0).angle, before, 8);
}

TEST_P(DetectAndTrack, ARefusedCallChangesNothing) {
  start({.max_misses = 0});
  detect({a_}, {a_});
  const float nan = std::numeric_limits<float>::quiet_NaN();
  for (const cv::Rect2f& bad : Boxes{{5, 5, 0, 9}, {nan, 5, 9, 9}, at(400, 10)}) {
    EXPECT_THAT([&] { detect({a_, b_}, {b_, bad}); }, throws_naming("x,y,w,h"));
  }
  EXPECT_THAT([&] { detect({a_, b_}, Boxes(100'000, b_)); }, throws_naming("limit of 100000"));
  EXPECT_THAT(ids(carry({a_, b_})), ElementsAre(0));
  detect({a_}, {});
  const cv::Mat small(90, 120, CV_8UC3, cv::Scalar());
  EXPECT_THAT([&] { tracker_.update(small); }, throws_naming("120x90", "400x240"));
  EXPECT_THAT(ids(detect({a_, b_}, {b_, a_})), ElementsAre(0, 1));
}

TEST_P(DetectAndTrack, AnyBoxesGiveOneResultEachUnderRisingIds) {
  start({.max_lost_frames = 3});
  cv::RNG rng(3);
  for (int frame = 0; frame < 12; ++frame) {
    Boxes found(rng.uniform(0, 4));
    for (cv::Rect2f& box : found) {
      const cv::Size2f size(std::exp(rng.uniform(0.F, 6.5F)), std::exp(rng.uniform(0.F, 6.5F)));
      box = {{rng.uniform(0.5F - size.width, 399.F), rng.uniform(0.5F - size.height, 239.F)}, size};
    }
    const std::vector<Result> results = detect({a_}, found);
    const std::vector<TargetId> all = ids(results);
    EXPECT_EQ(std::adjacent_find(all.begin(), all.end(), std::greater_equal()), all.end());
    for (const cv::Rect2f& box : found) {
      EXPECT_THAT(results, testing::Contains(testing::Field(&Result::box, box)).Times(1));
    }
  }
}

using DetectAndTrackOnDevice = DetectAndTrack;
KCF_INSTANTIATE_ON(DetectAndTrackOnDevice, Backend::cufft, Backend::cuda);

TEST_P(DetectAndTrackOnDevice, GivesWhatHostFramesGive) {
  DetectionTracker from_device(options());
  start();
  // One object hides and returns elsewhere, so tracks start, move, are lost and are recognised.
  for (int i = 0; i <= 30; ++i) {
    const Boxes objects{i < 8 ? at(60 + 4 * i, 100) : i < 30 ? cv::Rect2f() : at(210, 130), b_};
    const Boxes found = objects[0].empty() ? Boxes{b_} : objects;
    const DeviceImage copy(picture(objects));
    const Frame frame = copy.frame(PixelFormat::bgr8);
    const bool detecting = i % 5 == 0;
    const auto expected = detecting ? detect(objects, found) : carry(objects);
    const auto& results = detecting ? from_device.update(frame, found) : from_device.update(frame);
    ASSERT_EQ(ids(results), ids(expected)) << "frame " << i;
    for (std::size_t j = 0; j < results.size(); ++j) {
      EXPECT_TRUE(near(results[j].box, expected[j].box, 0.05F)) << "frame " << i;
    }
    if (i == 30) {
      EXPECT_THAT(ids(results), ElementsAre(0, 1));
    }
  }
}

TEST(DetectionTracker, RefusesWrongRulesAndUseAfterAMove) {
  const auto with = [](TrackRules rules) { return [=] { DetectionTracker(Options(), rules); }; };
  EXPECT_THAT(with({.min_detections = 0}), throws_naming("min_detections", "got 0"));
  EXPECT_THAT(with({.max_misses = -1}), throws_naming("max_misses", "got -1"));
  EXPECT_THAT(with({.max_lost_frames = -1}), throws_naming("max_lost_frames", "got -1"));
  DetectionTracker first;
  const DetectionTracker second = std::move(first);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_THAT([&] { first.update(picture({})); }, throws_naming("moved from"));
}

}  // namespace
}  // namespace kcf::test
