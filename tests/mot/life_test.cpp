// When tracks begin and end, with boxes that all count in full.

#include "kcf/mot.hpp"
#include "mot/objects.hpp"
#include "support/device_image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using Tracks = std::vector<mot::Track>;

Tracks step(mot::Tracker& tracker, const Frame& frame, const std::optional<Boxes>& found = {}) {
  mot::Input input(0, frame);
  if (found) input.detections.emplace();
  for (const cv::Rect2f& box : found.value_or(Boxes())) input.detections->push_back({box});
  return tracker.update({input});
}

class DetectAndTrack : public EveryTracker {
 protected:
  struct Rules {
    int min_detections = 1;
    int max_misses = 2;
    int max_lost_frames = 90;
  };

  mot::Options settings(const Rules& rules) {
    mot::Options all;
    all.filter = options();
    all.filter.threads = 1;
    all.smooth = false;
    all.min_detections = rules.min_detections;
    all.max_misses = rules.max_misses;
    all.max_lost_frames = rules.max_lost_frames;
    return all;
  }

  void start(const Rules& rules) { tracker_ = mot::Tracker(settings(rules)); }
  void start() { start(Rules()); }

  /// A frame with `objects`, of which the detector finds `found`.
  Tracks detect(const Boxes& objects, const Boxes& found) {
    return step(tracker_, picture(objects), found);
  }

  Tracks carry(const Boxes& objects, int frames = 1) {
    for (int i = 1; i < frames; ++i) step(tracker_, picture(objects));
    return step(tracker_, picture(objects));
  }

  const cv::Rect2f a_ = at(60, 100);
  const cv::Rect2f b_ = at(300, 40);
  mot::Tracker tracker_;
};

KCF_INSTANTIATE_ENGINES(DetectAndTrack);

TEST_P(DetectAndTrack, ReportsADetectionInItsOwnFrameAndCarriesItOn) {
  start();
  EXPECT_THAT(carry({a_}), IsEmpty());
  EXPECT_EQ(detect({a_}, {a_}).at(0).box, a_);
  for (int i = 1; i <= 15; ++i) {
    const cv::Rect2f truth = at(60 + 4 * i, 100 - 2 * i);
    const Tracks results = carry({truth});
    ASSERT_THAT(ids(results), ElementsAre(0));
    EXPECT_GT(overlap(results[0].box, truth), 0.75F);
  }
}

TEST_P(DetectAndTrack, ADetectionCorrectsTheBoxAndKeepsTheId) {
  start();
  detect({a_}, {{44, 90, 60, 56}});
  carry({a_}, 3);
  EXPECT_EQ(detect({a_}, {a_}).at(0).box, a_);
  const Tracks results = carry({a_}, 3);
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
  mot::Options turning = settings({});
  turning.filter.rotation = true;
  mot::Tracker tracker(turning);
  step(tracker, scene.frame(), Boxes{scene.box()});
  float before = 0;
  for (int i = 1; i <= 8; ++i)
    before = step(tracker, scene.frame(scene.box(), 3.0F * i)).at(0).angle;
  ASSERT_GT(before, 10);
  const cv::Mat turned = scene.frame(scene.box(), 24);
  EXPECT_NEAR(step(tracker, turned, Boxes{scene.box()}).at(0).angle, before, 8);
  // So different a box gets a new filter.
  EXPECT_NEAR(step(tracker, turned, Boxes{{125, 85, 70, 70}}).at(0).angle, before, 8);
  EXPECT_NEAR(step(tracker, turned).at(0).angle, before, 8);
}

using DetectAndTrackOnDevice = DetectAndTrack;
KCF_INSTANTIATE_ON(DetectAndTrackOnDevice, Backend::cufft, Backend::cuda);

TEST_P(DetectAndTrackOnDevice, GivesWhatHostFramesGive) {
  mot::Tracker from_device(settings({}));
  start();
  // One object hides and returns elsewhere, so tracks start, move, are lost and are recognised.
  for (int i = 0; i <= 30; ++i) {
    const Boxes objects{i < 8 ? at(60 + 4 * i, 100) : i < 30 ? cv::Rect2f() : at(210, 130), b_};
    const Boxes found = objects[0].empty() ? Boxes{b_} : objects;
    const DeviceImage copy(picture(objects));
    const Frame frame = copy.frame(PixelFormat::bgr8);
    const bool detecting = i % 5 == 0;
    const auto expected = detecting ? detect(objects, found) : carry(objects);
    const auto& results = detecting ? step(from_device, frame, found) : step(from_device, frame);
    ASSERT_EQ(ids(results), ids(expected)) << "frame " << i;
    for (std::size_t j = 0; j < results.size(); ++j) {
      EXPECT_TRUE(near(results[j].box, expected[j].box, 0.05F)) << "frame " << i;
    }
    if (i == 30) {
      EXPECT_THAT(ids(results), ElementsAre(0, 1));
    }
  }
}

}  // namespace
}  // namespace kcf::test
