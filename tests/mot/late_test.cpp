// Detections that describe a frame which has passed.

#include "kcf/mot.hpp"
#include "saving/story.hpp"
#include "support/device_image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using Tracks = std::vector<mot::Track>;

constexpr int kDelay = 8;

/// The first turns back, which no motion model foresees. The second comes later.
Boxes truth_in(int frame) {
  return {at(200 - 6 * std::abs(frame - 20), 60),
          frame < 16 ? cv::Rect2f() : at(400 - 6 * frame, 160)};
}

mot::Input late_input(const Frame& pixels, int frame) {
  mot::Input input(0, pixels);
  if (frame == 0 || frame % kDelay != 0) return input;
  input.delay = kDelay;
  input.detections.emplace();
  for (const cv::Rect2f& box : truth_in(frame - kDelay)) {
    if (!box.empty()) input.detections->push_back({box});
  }
  return input;
}

TEST(LateBoxesInAStrip, KeepTheirIdHoweverLongAndNarrowItIs) {
  for (const cv::Size size : {cv::Size(4096, 128), cv::Size(128, 4096)}) {
    const cv::Mat frame = texture(size, 3, 24);
    const cv::Rect2f box(32, 32, 64, 64);
    mot::Options options;
    options.max_delay = 2;
    mot::Tracker tracker(options);
    mot::Input input(0, frame);
    for (int i = 0; i < 2; ++i) tracker.update({input});
    input.delay = 2;
    input.detections = {{{box}}};
    const Tracks tracks = tracker.update({input});
    ASSERT_EQ(tracks.size(), 1);
    EXPECT_GT(overlap(tracks[0].box, box), 0.8F);
  }
}

class LateBoxes : public EveryTracker {
 protected:
  static mot::Tracker make() {
    mot::Options all;
    all.filter = options();
    all.max_delay = kDelay;
    return mot::Tracker(all);
  }

  static void expect_truth(const Tracks& tracks, int frame) {
    ASSERT_EQ(tracks.size(), frame < kDelay ? 0 : frame < 3 * kDelay ? 1 : 2) << frame;
    for (const mot::Track& track : tracks) {
      EXPECT_GT(overlap(track.box, truth_in(frame).at(track.id)), 0.7F) << frame;
      EXPECT_EQ(track.age, frame - 16 * track.id);
      EXPECT_EQ(track.detection, frame % kDelay == 0 ? track.id : -1);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, LateBoxes,
                         testing::Combine(testing::Values(Preset::standard),
                                          testing::Values(Backend::cpu, Backend::cufft,
                                                          Backend::cuda)),
                         EveryTracker::name);

TEST_P(LateBoxes, AreCaughtUpToThePresent) {
  mot::Tracker tracker = make();
  for (int frame = 0; frame <= 48; ++frame) {
    const cv::Mat image = picture(truth_in(frame));
    expect_truth(tracker.update({late_input(image, frame)}), frame);
  }
}

TEST_P(LateBoxes, GiveTheSameTracksAfterSaving) {
  mot::Tracker tracker = make();
  mot::Tracker reloaded = make();
  for (int frame = 0; frame <= 34; ++frame) {
    if (frame % 5 == 0) reloaded = loaded<mot::Tracker>(saved(reloaded));
    const cv::Mat image = picture(truth_in(frame));
    const Tracks expected = tracker.update({late_input(image, frame)});
    const Tracks tracks = reloaded.update({late_input(image, frame)});
    ASSERT_EQ(ids(tracks), ids(expected));
    for (std::size_t i = 0; i < tracks.size(); ++i)
      EXPECT_EQ(describe(tracks[i]), describe(expected[i])) << frame;
  }
  EXPECT_EQ(reloaded.size(), 2);
}

TEST_P(LateBoxes, AreInThePixelsOfTheirOwnFrame) {
  mot::Tracker tracker = make();
  const cv::Mat small = picture({at(60, 100)});
  cv::Mat large;
  cv::resize(small, large, {}, 2, 2);
  tracker.update({{0, small}});
  mot::Input input(0, large, {{at(60, 100)}});
  input.delay = 1;
  EXPECT_TRUE(near(tracker.update({input}).at(0).box, {120, 200, 80, 80}, 3));
}

TEST_P(LateBoxes, OfAnEarlierSceneStartNothing) {
  mot::Tracker tracker = make();
  const cv::Mat before = picture({at(60, 100)});
  const cv::Mat after = tinted(9, before.size(), {90, 150, 100}, 30);
  tracker.update({{0, before}});
  mot::Input input(0, after, {{at(60, 100)}});
  input.delay = 1;
  EXPECT_TRUE(tracker.update({input}).empty());
}

TEST_P(LateBoxes, AreRefusedForAFrameThatIsNotKept) {
  mot::Tracker tracker = make();
  const cv::Mat image = picture({});
  const auto with = [&](int delay) {
    return [&, delay] {
      mot::Input input(0, image, {{at(60, 100)}});
      input.delay = delay;
      tracker.update({input});
    };
  };
  tracker.update({{0, image}});
  EXPECT_THAT(with(-1), throws_naming("0..max_delay"));
  EXPECT_THAT(with(kDelay + 1), throws_naming("0..max_delay"));
  EXPECT_THAT(with(2), throws_naming("only 1 frames"));
  with(1)();
  EXPECT_EQ(tracker.size(), 1);
}

using LateBoxesOnDevice = LateBoxes;
INSTANTIATE_TEST_SUITE_P(, LateBoxesOnDevice,
                         testing::Combine(testing::Values(Preset::standard),
                                          testing::Values(Backend::cufft, Backend::cuda)),
                         EveryTracker::name);

TEST_P(LateBoxesOnDevice, NeedNoOldFrameOfTheCaller) {
  mot::Tracker tracker = make();
  DeviceImage image(picture({}));
  for (int frame = 0; frame <= 48; ++frame) {
    image.assign(picture(truth_in(frame)));
    expect_truth(tracker.update({late_input(image.frame(PixelFormat::bgr8), frame)}), frame);
  }
}

}  // namespace
}  // namespace kcf::test
