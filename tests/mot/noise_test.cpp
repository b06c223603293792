// What real detectors and cameras do to their boxes.

#include "kcf/mot.hpp"
#include "mot/objects.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Found = std::vector<mot::Detection>;
using Tracks = std::vector<mot::Track>;

class NoisyDetector : public testing::Test {
 protected:
  Tracks detect(const Found& found, const Frame& frame = {}) {
    return tracker.update({{0, frame, found}});
  }

  cv::Rect2f jittered(const cv::Rect2f& box, double pixels) {
    const auto noise = [&] { return static_cast<float>(rng.gaussian(pixels)); };
    return {box.x + noise(), box.y + noise(), box.width + noise(), box.height + noise()};
  }

  mot::Tracker tracker;
  cv::RNG rng{3};
};

TEST_F(NoisyDetector, DoubledBoxesAndWrongClassesCostNoId) {
  for (int i = 0; i < 300; ++i) {
    Found found;
    for (int object = 0; object < 8; ++object) {
      const cv::Rect2f truth(cv::Rect(100 * object + i, 50 * object, 40, 100));
      const bool misnamed = i > 0 && rng.uniform(0, 20) == 0;
      found.push_back({jittered(truth, 1), 0.9F, misnamed ? 1 : 0});
      if (rng.uniform(0, 20) == 0) found.push_back({jittered(truth, 2), rng.uniform(0.7F, 1.0F)});
    }
    const Tracks tracks = detect(found);
    ASSERT_THAT(ids(tracks), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7)) << i;
    if (i < 3) continue;  // One wrong class may still be half of the votes.
    EXPECT_THAT(tracks, testing::Each(testing::Field(&mot::Track::class_id, 0))) << i;
  }
}

TEST_F(NoisyDetector, AHeapOfBoxesIsOneTrack) {
  Found heap(10'000, {at(60, 100)});
  for (std::size_t i = 0; i < heap.size(); ++i)
    heap[i].score = 0.8F + 1e-5F * static_cast<float>(i);
  for (int i = 0; i < 3; ++i) {
    const Tracks tracks = detect(heap, picture({at(60, 100)}));
    ASSERT_EQ(tracker.size(), 1);
    EXPECT_EQ(tracks.at(0).detection, 9999);
  }
}

TEST_F(NoisyDetector, ObjectsOfTwoClassesInOnePlaceStayApart) {
  for (int i = 0; i < 20; ++i) {
    const Found found{{at(3 * i, 100), 0.9F, 1}, {at(3 * i, 101), 0.8F, 2}};
    const Tracks tracks = detect(i % 2 == 0 ? found : Found{found[1], found[0]});
    if (i < 2) continue;
    ASSERT_THAT(ids(tracks), ElementsAre(0, 1));
    for (const int k : {0, 1}) {
      EXPECT_EQ(std::pair(tracks[k].class_id, tracks[k].detection), std::pair(k + 1, (i + k) % 2));
    }
  }
}

TEST_F(NoisyDetector, ATracksClassIsTheWeightOfItsEvidence) {
  for (int i = 0; i < 4; ++i) detect({{at(60, 100), 0.9F, 3}});
  EXPECT_EQ(detect({{at(60, 100), 0.9F, 5}}).at(0).class_id, 3);
  for (int i = 0; i < 4; ++i) detect({{at(60, 100), 0.9F, 5}});
  const mot::Track track = detect({{at(60, 100), 0.9F, 3}}).at(0);
  EXPECT_EQ(std::pair(track.id, track.class_id), std::pair(TargetId{0}, 5));
}

TEST_F(NoisyDetector, SmoothsAsMuchAsTheSourceNeeds) {
  const auto mean_error = [&](double noise, double swerve) {
    tracker = mot::Tracker();
    double error = 0;
    for (int i = 0; i < 400; ++i) {
      const cv::Rect2f truth(cv::Rect2d(200 + i + swerve * std::sin(i / 4.0), 100, 50, 50));
      const cv::Rect2f box = detect({{jittered(truth, noise)}}).at(0).box;
      if (i >= 200) error += std::abs(box.x + box.width / 2 - truth.x - 25) / 200;
    }
    return error;
  };
  EXPECT_LT(mean_error(4, 0), 1.8);  // The detector's is 3.6.
  EXPECT_LT(mean_error(0, 30), 0.4);
}

TEST_F(NoisyDetector, AStrayScoreAmongPercentagesOrVotesChangesNothing) {
  for (const float usual : {90.0F, 20.0F}) {
    tracker = mot::Tracker();
    for (int i = 0; i < 12; ++i) detect({{at(60, 100), i == 3 ? 9999 : usual}});
    EXPECT_THAT(ids(detect({{at(60, 100), usual}, {at(200, 50), usual}})), ElementsAre(0, 1));
  }
}

TEST_F(NoisyDetector, AStrayScoreAmongZerosChangesNothing) {
  for (int i = 0; i < 20; ++i) {
    const Tracks tracks = detect({{at(60, 100), i == 3 ? 0.9F : 0}, {at(200, 50), 0}});
    ASSERT_THAT(ids(tracks), ElementsAre(0, 1)) << i;
    EXPECT_EQ(tracks[1].detection, 1) << i;
  }
}

TEST_F(NoisyDetector, RowsThatPadRealScoresWithZerosStartNoTrack) {
  Found found(50, {at(200, 50), 0});
  found[0] = {at(60, 100), 0.9F};
  for (int i = 0; i < 20; ++i) ASSERT_THAT(ids(detect(found)), ElementsAre(0)) << i;
}

TEST_F(NoisyDetector, ADoubtfulNeighbourEarnsItsIdByPersisting) {
  const Found beside{{{50, 60, 40, 100}, 0.68F}, {{72, 60, 40, 100}, 0.66F}};
  const Found nested{{{50, 60, 70, 140}, 0.95F}, {{70, 100, 30, 50}, 0.65F}};
  for (const Found& found : {beside, nested}) {
    tracker = mot::Tracker();
    for (int i = 0; i < 13; ++i) detect(found);
    EXPECT_THAT(ids(detect(found)), ElementsAre(0));
    EXPECT_THAT(ids(detect(found)), ElementsAre(0, 1));
  }
}

TEST_F(NoisyDetector, AFaintObjectWaitsAsLongAtAnyFrameRate) {
  for (const int rate : {10, 25, 60}) {
    tracker = mot::Tracker();
    int frames = 0;
    for (Tracks tracks; frames < 100 && tracks.empty(); ++frames)
      tracks = tracker.update({{0, {}, {{at(60, 100), 0.45F}}, 1.0 * frames / rate}});
    EXPECT_EQ(frames, rate * 6 / 10);
  }
}

TEST_F(NoisyDetector, ObjectsThatGoOnSideBySideKeepTheirIds) {
  for (int i = 0; i < 200; ++i) {
    const Found found{{at(60 + i, 100), 0.9F}, {at(std::max(120, 67 + i), 100), 0.8F}};
    ASSERT_THAT(ids(detect(found)), ElementsAre(0, 1)) << i;
  }
}

TEST_F(NoisyDetector, AConfidentBoxOnAPartOfAnObjectGetsNoId) {
  for (int i = 0; i < 100; ++i) {
    Found found{{cv::Rect(60 + i, 100, 40, 80), 0.9F}};
    if (i % 20 == 19) found.push_back({cv::Rect(60 + i, 100, 40, 48), 0.8F});
    ASSERT_THAT(ids(detect(found)), ElementsAre(0)) << i;
  }
}

TEST_F(NoisyDetector, AFilterThatRestedBesideAnExactDetectorTakesOverWhenThatStops) {
  for (int i = 0; i < 101; ++i) detect({{at(60 + 2 * i, 100)}}, picture({at(60 + 2 * i, 100)}));
  for (int i = 1; i < 20; ++i) {
    const cv::Rect2f truth = at(260 - 2 * i, 100 + 3 * i);
    EXPECT_GT(overlap(tracker.update({{0, picture({truth})}}).at(0).box, truth), 0.7F) << i;
  }
}

TEST_F(NoisyDetector, ABoxThatIsOftenDoubledInAnotherClassIsOneTrack) {
  for (int i = 0; i < 300; ++i) {
    Found found{{at(i, 100), 0.9F}};
    if (i > 0 && rng.uniform(0, 5) == 0) found.push_back({at(i, 100), 0.75F, 1});
    if (i % 50 > 45) found.resize(2, {at(i, 100), 0.75F, 1});
    ASSERT_THAT(ids(detect(found)), ElementsAre(0)) << i;
  }
}

TEST_F(NoisyDetector, ATrackThatWasJustHiddenComesBackUnderAWrongClass) {
  for (int i = 0; i < 20; ++i) detect({{at(2 * i, 100), 0.9F}});
  detect({});
  EXPECT_THAT(detect({}), IsEmpty());
  const mot::Track track = detect({{at(44, 100), 0.9F, 1}}).at(0);
  EXPECT_EQ(std::pair(track.id, track.class_id), std::pair(TargetId{0}, 0));
}

TEST_F(NoisyDetector, AFarStrayBoxDoesNotWidenLaterMatching) {
  for (int i = 0; i < 30; ++i) {
    Found found{{{50, 50, 30, 60}, 0.9F}};
    if (i == 3) found.push_back({{1e5F, 1e5F, 30, 30}, 0.2F});
    detect(found);
  }
  for (int i = 0; i < 3; ++i) detect({{{250, 50, 30, 60}, 0.9F}});
  EXPECT_THAT(ids(detect({{{250, 50, 30, 60}, 0.9F}})), ElementsAre(1));
}

TEST_F(NoisyDetector, TheLongestLostTracksMakeRoomAtTheLimit) {
  constexpr int kEach = 20'000;
  const auto crowd = [](int number) {
    Found found;
    found.reserve(kEach);
    for (int i = 0; i < kEach; ++i)
      found.push_back({at(i % 200 * 400, i / 200 * 400 + 50 * number), 1, number});
    return found;
  };
  for (int number = 0; number < 6; ++number) detect(crowd(number));
  EXPECT_EQ(tracker.size(), 100'000);
  EXPECT_EQ(detect(crowd(3)).front().id, 3 * kEach);
}

TEST_F(NoisyDetector, NormalisedBoxesAreRefused) {
  const cv::Mat image = picture({});
  const cv::Rect2f shares(0.2F, 0.3F, 0.1F, 0.2F);
  for (const Frame& frame : {Frame(), Frame(image)}) {
    EXPECT_THAT([&] { detect({{shares}}, frame); }, throws_naming("normalised"));
    EXPECT_THAT(
        [&] {
          detect({{shares}, {{NAN, NAN, NAN, NAN}}}, frame);
        },
        throws_naming("normalised"));
  }
  EXPECT_THAT([&] { Tracker().init(image, shares); }, throws_naming("normalised"));
  EXPECT_THAT(ids(detect({{at(60, 100)}}, image)), ElementsAre(0));
  EXPECT_NO_THROW(detect({{shares}}, image));
}

TEST_F(NoisyDetector, OnlyItsLooksBringATrackThroughACut) {
  for (const bool stranger : {false, true}) {
    tracker = mot::Tracker();
    const cv::Rect place = at(60, 100);
    for (int i = 0; i < 5; ++i) detect({{place}}, picture({place}));
    const cv::Mat elsewhere = tinted(9, {400, 240}, {90, 150, 100}, 30);
    picture({place, stranger ? place : cv::Rect()})(place).copyTo(elsewhere(place));
    EXPECT_THAT(ids(detect({{place}}, elsewhere)), ElementsAre(stranger ? 1 : 0));
  }
}

TEST_F(NoisyDetector, ALostTrackComesBackInInfrared) {
  const cv::Mat day = picture({at(60, 100)});
  for (int i = 0; i < 5; ++i) detect({{at(60, 100)}}, day);
  for (int i = 0; i < 4; ++i) detect({}, cv::Mat(day.size(), CV_8UC1, 250));
  cv::Mat night;
  cv::cvtColor(day * 0.5, night, cv::COLOR_BGR2GRAY);
  EXPECT_THAT(ids(detect({{at(60, 100)}}, night)), ElementsAre(0));
}

TEST_F(NoisyDetector, LostTracksFollowAZoom) {
  const cv::Mat world = picture({at(130, 80), at(230, 130)});
  Tracks tracks;
  for (int i = 0; i <= 16; ++i) {
    const float zoom = std::pow(1.04F, static_cast<float>(std::max(i - 4, 0)));
    const cv::Point2f shift = cv::Point2f(200, 120) * (1 - zoom);
    cv::Mat view;
    cv::warpAffine(world, view, cv::Matx23f(zoom, 0, shift.x, 0, zoom, shift.y), world.size());
    Found found;
    for (const cv::Rect2f& box : {at(130, 80), at(230, 130)}) {
      if (i < 4 || i == 16) found.push_back({{box.tl() * zoom + shift, box.size() * zoom}});
    }
    tracks = detect(found, view);
    if (i < 16) continue;
    ASSERT_THAT(ids(tracks), ElementsAre(0, 1));
    EXPECT_GT(overlap(tracks[1].box, found[1].box), 0.9F);
  }
}

TEST(BoxesOnly, TracksCoastBetweenRunsAndMayLieAnywhere) {
  mot::Tracker tracker;
  for (int i = 0; i < 40; ++i) {
    const cv::Rect2f truth = at(-100 + 4 * i, 30'000);
    mot::Input input(0, Frame());
    if (i % 3 == 0) input.detections = Found{{truth}};
    const Tracks tracks = tracker.update({input});
    ASSERT_THAT(ids(tracks), ElementsAre(0));
    EXPECT_GT(overlap(tracks[0].box, truth), i > 9 ? 0.9F : 0.5F) << i;
  }
  tracker.update({{0, Frame(), Found()}});
  EXPECT_THAT(tracker.update({{0, Frame(), Found()}}), IsEmpty());
}

TEST(BoxesOnly, MayTakeTurnsWithFramesAndShareACall) {
  mot::Tracker tracker;
  for (int i = 0; i < 20; ++i) {
    const cv::Rect2f truth = at(60 + 3 * i, 100);
    const cv::Mat image = picture({truth});
    std::vector<mot::Input> inputs{{0, i % 4 < 2 ? Frame() : Frame(image)}, {1, image}};
    if (i < 3) inputs[0].detections = inputs[1].detections = Found{{truth}};
    const Tracks tracks = tracker.update(inputs);
    ASSERT_THAT(ids(tracks), ElementsAre(0, 1)) << i;
    for (const mot::Track& track : tracks) EXPECT_GT(overlap(track.box, truth), 0.7F) << i;
  }
}

TEST(BoxesOnly, OtherTrackersRefuseAnEmptyFrame) {
  Tracker tracker;
  EXPECT_THAT([&] { tracker.init(Frame(), at(0, 0)); }, throws_naming("empty"));
  tracker.init(picture({}), at(0, 0));
  EXPECT_THAT([&] { tracker.update(Frame()); }, throws_naming("0x0"));
}

}  // namespace
}  // namespace kcf::test
