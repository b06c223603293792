#include <limits>
#include <map>
#include <set>

#include "kcf/mot.hpp"
#include "mot/objects.hpp"
#include "support/device_image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using mot::Track;
using testing::ElementsAre;
using testing::IsEmpty;
using Found = std::vector<mot::Detection>;
using Tracks = std::vector<Track>;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

Found found_in(const Boxes& boxes) {
  Found found;
  for (const cv::Rect2f& box : boxes) {
    if (!box.empty()) found.push_back({box});
  }
  return found;
}

class Mot : public EveryTracker {
 protected:
  void SetUp() override {
    EveryTracker::SetUp();
    if (!IsSkipped() && !HasFailure()) tracker = mot::Tracker(options());
  }

  static mot::Options options() {
    mot::Options options;
    options.filter = EveryTracker::options();
    options.filter.threads = 1;
    return options;
  }

  Tracks detect(const cv::Mat& frame, const Found& found, std::optional<double> time = {}) {
    return tracker.update({{0, frame, found, time}});
  }
  Tracks carry(const cv::Mat& frame) { return tracker.update({{0, frame}}); }

  const cv::Rect2f a = at(60, 100);
  const cv::Rect2f b = at(300, 40);
  mot::Tracker tracker;
};

/// The rules that do not depend on the preset.
using MotRules = Mot;
INSTANTIATE_TEST_SUITE_P(, MotRules,
                         testing::Combine(testing::Values(Preset::standard),
                                          testing::Values(Backend::cpu, Backend::cufft,
                                                          Backend::cuda)),
                         EveryTracker::name);
KCF_INSTANTIATE_ENGINES(Mot);

TEST_P(Mot, ReportsAllThatIsKnownOfATrack) {
  Track track = detect(picture({a}), {{b, 0.02F}, {a, 0.9F, 7}}).at(0);
  EXPECT_EQ(track.box, a);
  EXPECT_EQ(
      std::tuple(track.id, track.source, track.class_id, track.score, track.detection, track.age),
      std::tuple(0, 0, 7, 0.9F, 1, 0));
  for (int i = 1; i <= 12; ++i) {
    const cv::Rect2f truth = at(60 + 4 * i, 100 - 2 * i);
    const Tracks tracks =
        i % 5 == 0 ? detect(picture({truth}), {{truth, 0.8F, 7}}) : carry(picture({truth}));
    ASSERT_THAT(ids(tracks), ElementsAre(0));
    track = tracks[0];
    EXPECT_GT(overlap(track.box, truth), 0.75F);
    EXPECT_EQ(track.detection, i % 5 == 0 ? 0 : -1);
    EXPECT_NEAR(track.angle, 0, options().filter.rotation ? 3 : 0);
  }
  EXPECT_EQ(std::tuple(track.class_id, track.score, track.age), std::tuple(7, 0.8F, 12));
  EXPECT_GT(track.confidence, 0.5F);
  EXPECT_LT(cv::norm(track.velocity - cv::Point2f(4, -2)), 1);
}

TEST_P(Mot, ASmallFastObjectKeepsItsId) {
  for (const int speed : {15, 30, 45}) {
    tracker = mot::Tracker(options());
    for (int x = 5, i = 0; x < 385; x += speed, ++i) {
      const Boxes ball{cv::Rect(x, 30 + i * i / 4, 10, 10)};
      ASSERT_THAT(ids(detect(picture(ball), found_in(ball))), ElementsAre(0))
          << speed << " at " << x;
    }
  }
}

TEST_P(MotRules, TheFilterCarriesATrackForAsLongAsItIsSure) {
  detect(picture({a}), {{a}});
  const cv::Mat frame = picture({a});
  for (int i = 0; i < 120; ++i) ASSERT_THAT(ids(carry(frame)), ElementsAre(0));
  for (int i = 0; i < 3; ++i) carry(picture({}));
  EXPECT_THAT(carry(picture({})), IsEmpty());
  EXPECT_THAT(ids(carry(frame)), ElementsAre(0));
}

TEST_P(MotRules, AWeakDetectionContinuesATrackButStartsNone) {
  detect(picture({a, b}), {{a, 0.9F}});
  for (int i = 0; i < 6; ++i) {
    const Tracks tracks = detect(picture({a, b}), {{b, 0.2F}, {a, 0.2F}});
    ASSERT_THAT(ids(tracks), ElementsAre(0));
    EXPECT_EQ(tracks[0].detection, 1);
  }
}

TEST_P(MotRules, ADoubtfulDetectionStartsATrackOnceItPersists) {
  EXPECT_THAT(detect(picture({a}), {{a, 0.5F}}), IsEmpty());
  EXPECT_THAT(ids(detect(picture({a, b}), {{a, 0.5F}, {b, 0.9F}})), ElementsAre(0));
  const Tracks tracks = detect(picture({a, b}), {{a, 0.5F}, {b, 0.9F}});
  ASSERT_THAT(ids(tracks), ElementsAre(0, 1));
  EXPECT_EQ(tracks[1].detection, 0);
}

TEST_P(MotRules, TakesScoresOnAnyScale) {
  const cv::Rect2f junk = at(200, 180);
  for (const auto& [first, second, third] : std::vector<std::array<float, 3>>{
           {95, 60, 30}, {140, 60, 3}, {4.5F, 0.8F, -4}, {-0.05F, -1.5F, -5}}) {
    tracker = mot::Tracker(options());
    const Found found{{junk, third}, {a, first}, {b, second}};
    EXPECT_THAT(ids(detect(picture({a, b}), found)), ElementsAre(0)) << first;
    detect(picture({a, b}), found);
    EXPECT_THAT(ids(detect(picture({a, b}), found)), ElementsAre(0, 1)) << first;
  }
  for (const float none : {-1.0F, 0.0F, 1.0F}) {
    tracker = mot::Tracker(options());
    EXPECT_THAT(ids(detect(picture({a, b}), {{a, none}, {b, none}})), ElementsAre(0, 1)) << none;
  }
}

TEST_P(MotRules, AStrayScoreDoesNotChangeTheScale) {
  const cv::Rect2f junk = at(200, 180);
  for (const float stray : {-1e-6F, -3.0F, 500.0F}) {
    tracker = mot::Tracker(options());
    for (int i = 0; i < 6; ++i) detect(picture({a}), {{a, 0.9F}, {junk, 0.02F}});
    detect(picture({a}), {{a, stray}, {junk, 0.02F}});
    EXPECT_THAT(ids(detect(picture({a, b}), {{a, 0.9F}, {b, 0.9F}, {junk, 0.02F}})),
                ElementsAre(0, 1))
        << stray;
  }
}

TEST_P(MotRules, ClutterAloneStartsNothingOnLogits) {
  for (int i = 0; i < 4; ++i) EXPECT_THAT(detect(picture({}), {{a, -4}, {b, -4.5F}}), IsEmpty());
}

TEST_P(MotRules, AStrangerInAHiddenTracksPlaceGetsANewId) {
  for (const bool stranger : {false, true}) {
    tracker = mot::Tracker(options());
    for (int i = 0; i < 3; ++i) detect(picture({a}), {{a, 0.9F}});
    for (int i = 0; i < 5; ++i) detect(picture({}), {});
    const cv::Mat frame = stranger ? picture({{}, a}) : picture({a});
    EXPECT_THAT(ids(detect(frame, {{a, 0.9F}})), ElementsAre(stranger ? 1 : 0));
  }
}

TEST_P(MotRules, AnOddFirstGapDoesNotSetTheFrameRate) {
  for (const double first_gap : {1e-4, 5.0}) {
    tracker = mot::Tracker(options());
    Tracks tracks;
    for (int frame = 0; frame < 20; ++frame) {
      const Boxes truth{at(10 + 4 * frame, 100)};
      const cv::Mat image = picture(truth);
      mot::Input input(0, image);
      if (frame % 5 == 0) input.detections = found_in(truth);
      input.time = frame == 0 ? 0 : first_gap + (frame - 1) / 25.0;
      tracks = tracker.update({input});
      ASSERT_THAT(ids(tracks), ElementsAre(0)) << first_gap << ", " << frame;
    }
    EXPECT_NEAR(tracks[0].velocity.x, 100, 15) << first_gap;
  }
}

TEST_P(MotRules, TheStartScoreIsOnTheDetectorsScale) {
  mot::Options settings = options();
  for (const auto& [score, count] : {std::pair(100.0F, 1U), std::pair(-INFINITY, 2U)}) {
    settings.start_score = score;
    tracker = mot::Tracker(settings);
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(detect(picture({a, b}), {{a, 120}, {b, i == 0 ? 0.01F : 99}}).size(), count);
    }
  }
}

TEST_P(MotRules, ClassesStayApartUnlessAskedOtherwise) {
  mot::Options settings = options();
  settings.max_misses = 0;
  for (const bool across : {false, true}) {
    for (const bool hides : {false, true}) {
      settings.match_across_classes = across;
      tracker = mot::Tracker(settings);
      const auto step = [&](const Found& found) { return tracker.update({{0, Frame(), found}}); };
      for (int i = 0; i < 10; ++i) step({{a, 1, 3}});
      for (int i = 0; hides && i < 5; ++i) step({});
      EXPECT_THAT(ids(step({{hides ? a : at(80, 100), 1, 4}})), ElementsAre(across ? 0 : 1));
    }
  }
}

TEST_P(MotRules, SkipsAndCountsUnfitDetections) {
  const Tracks tracks = detect(picture({a}), {{{5, 5, 0, 9}},
                                              {{kNan, 5, 9, 9}},
                                              {{5, 5, -9, 9}},
                                              {b, kNan},
                                              {at(400, 10)},
                                              {{0, 0, 1e9F, 9}},
                                              {b, INFINITY},
                                              {a}});
  ASSERT_THAT(ids(tracks), ElementsAre(0));
  EXPECT_EQ(tracks[0].detection, 7);
  EXPECT_EQ(tracker.skipped_detections(), 7);
}

TEST_P(MotRules, SourcesComeAndGoSkipFramesAndChangeSize) {
  const cv::Mat first = picture({a});
  const cv::Mat second = picture({{}, b});
  Tracks tracks = tracker.update({{5, first, {{a}}}, {2, second, {{b}}}});
  ASSERT_THAT(ids(tracks), ElementsAre(0, 1));
  EXPECT_EQ(tracks[0].source, 5);
  for (int i = 0; i < 100; ++i) ASSERT_THAT(ids(tracker.update({{2, second}})), ElementsAre(1));

  cv::Mat larger;
  cv::resize(first, larger, {}, 2, 1.5);
  cv::cvtColor(larger, larger, cv::COLOR_BGR2BGRA);
  tracks = tracker.update({{9, first, {{a}}}, {5, larger}});
  ASSERT_THAT(ids(tracks), ElementsAre(2, 0));
  EXPECT_TRUE(near(tracks[1].box, {120, 150, 80, 60}, 2));
  EXPECT_EQ(tracks[1].age, 1);

  tracker.remove_source(5);
  EXPECT_EQ(tracker.size(), 2U);
  EXPECT_THAT(ids(tracker.update({{5, first, {{a}}}})), ElementsAre(3));
}

TEST_P(MotRules, TimesBridgeAGapInTheFrames) {
  const auto run = [&](bool timed) {
    tracker = mot::Tracker(options());
    Tracks tracks;
    for (const int frame : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 21}) {
      const Boxes truth{at(10 + 10 * frame, 100)};
      const cv::Mat image = picture(truth);
      mot::Input input(0, image);
      if (frame < 10) input.detections = found_in(truth);
      if (timed) input.time = 1e9 + frame / 25.0;
      tracks = tracker.update({input});
    }
    return tracks;
  };
  const Tracks tracks = run(true);
  ASSERT_THAT(ids(tracks), ElementsAre(0));
  EXPECT_GT(overlap(tracks[0].box, at(220, 100)), 0.8F);
  EXPECT_NEAR(tracks[0].velocity.x, 250, 25);
  for (const Track& track : run(false)) EXPECT_LT(overlap(track.box, at(220, 100)), 0.3F);
}

TEST_P(MotRules, ABurstOfFramesAtTheStartDoesNotSetTheRate) {
  tracker = mot::Tracker(options());
  Tracks tracks;
  for (int frame = 0; frame < 14; ++frame) {
    const Boxes truth{at(10 + 10 * frame, 100)};
    const cv::Mat image = picture(truth);
    mot::Input input(0, image, found_in(truth));
    input.time = 0.001 * std::min(frame, 5) + 0.04 * std::max(frame - 5, 0);
    tracks = tracker.update({input});
    ASSERT_THAT(ids(tracks), ElementsAre(0)) << "frame " << frame;
  }
  EXPECT_NEAR(tracks[0].velocity.x, 250, 25);
}

/// Small look-alikes in a row, so that a jerk of the camera puts each where its neighbour was.
TEST_P(MotRules, MakesUpForAJerkOfTheCamera) {
  cv::Mat world = texture({760, 480}, 3, 6);
  const auto place = [](int i) { return cv::Rect(260 + 50 * i, 250, 14, 14); };
  for (int i = 0; i < 4; ++i) texture({14, 14}, 4).copyTo(world(place(i)));
  for (const bool compensates : {true, false}) {
    for (const bool detects : {true, false}) {
      mot::Options settings = options();
      settings.camera_motion = compensates;
      tracker = mot::Tracker(settings);
      Tracks tracks;
      Boxes truth(4);
      for (int frame = 0; frame <= 9; ++frame) {
        const cv::Point corner(frame < 9 ? 0 : 50, 0);
        for (int i = 0; i < 4; ++i) truth[i] = place(i) - corner;
        const cv::Mat view = world(cv::Rect(corner, cv::Size(640, 480)));
        tracks = detects || frame == 0 ? detect(view, found_in(truth)) : carry(view);
      }
      const auto kept = std::ranges::count_if(tracks, [&](const Track& track) {
        return track.id < 4 && overlap(track.box, truth[track.id]) > 0.5F;
      });
      EXPECT_EQ(kept == 4, compensates) << "with detections: " << detects;
    }
  }
}

TEST_P(MotRules, ATrackPassesBehindAnotherUnreportedAndKeepsItsId) {
  const cv::Rect2f wall(170, 60, 90, 120);
  for (int i = 0; i <= 50; ++i) {
    const cv::Rect2f walker = at(70 + 5 * i, 100);
    const bool seen = (walker & wall).area() < 400;
    const Tracks tracks =
        detect(picture({walker, wall}), found_in({seen ? walker : cv::Rect2f(), wall}));
    if (seen) {
      ASSERT_THAT(ids(tracks), ElementsAre(0, 1)) << i;
      EXPECT_EQ(tracks[0].detection, 0) << i;
    } else if ((walker & wall) == walker) {
      EXPECT_THAT(ids(tracks), ElementsAre(1)) << i;
    }
  }
}

TEST_P(MotRules, FollowsWithLongTermToo) {
  mot::Options settings = options();
  settings.filter.long_term = true;
  tracker = mot::Tracker(settings);
  detect(picture({a}), {{a}});
  for (int i = 0; i < 18; ++i) carry(picture({i < 6 ? a : cv::Rect2f()}));
  Tracks tracks;
  for (int i = 0; i < 15; ++i) tracks = carry(picture({b}));
  ASSERT_THAT(ids(tracks), ElementsAre(0));
  EXPECT_GT(overlap(tracks[0].box, b), 0.6F);
}

TEST_P(MotRules, ARefusedCallChangesNothing) {
  const cv::Mat frame = picture({a, b});
  detect(frame, {{a}});
  const auto with = [&](const mot::Input& second) {
    return [&, second] { tracker.update({{0, frame, {{a}, {b}}}, second}); };
  };
  EXPECT_THAT(with({0, frame}), throws_naming("two frames of source 0"));
  EXPECT_THAT(with({-1, frame}), throws_naming("source must be"));
  EXPECT_THAT(with({1, frame, {}, kNan}), throws_naming("time of source 1"));
  EXPECT_THAT(with({1, frame, Found(100'000, {b})}), throws_naming("limit of 100000"));
  EXPECT_THAT(with({1, Frame::on_device(frame.data, frame.size(), frame.step, PixelFormat::bgr8)}),
              throws_naming("device"));
  EXPECT_THAT([&] { tracker.collect(); }, throws_naming("submit"));
  tracker.submit({{0, frame}});
  EXPECT_THAT([&] { tracker.remove_source(0); }, throws_naming("collect"));
  const Tracks tracks = tracker.collect();
  ASSERT_THAT(ids(tracks), ElementsAre(0));
  EXPECT_EQ(tracks[0].age, 1);
}

TEST_P(MotRules, AnyInputGivesFiniteTracksWithDistinctIds) {
  cv::RNG rng(5);
  const auto spread = [&](float low, float high) { return std::exp(rng.uniform(low, high)); };
  std::map<TargetId, int> source_of;
  mot::Options settings = options();
  settings.max_delay = 3;
  tracker = mot::Tracker(settings);
  std::array<int, 3> frames{};
  cv::Mat image;
  for (int call = 0; call < 150; ++call) {
    if (call < 60 || call % 10 == 0)
      image = texture({static_cast<int>(spread(0, 6)), static_cast<int>(spread(0, 6))}, call);
    std::vector<mot::Input> inputs;
    for (int source = 0; source < 3; ++source) {
      if (rng.uniform(0, 4) == 0) continue;
      Found found(rng.uniform(0, 5));
      for (mot::Detection& one : found) {
        one = {{rng.uniform(-9.0F, 60.0F), rng.uniform(-9.0F, 60.0F), spread(-5, 9), spread(-5, 9)},
               rng.uniform(0.0F, 1.0F),
               rng.uniform(0, 2)};
      }
      inputs.emplace_back(source, image, found, source * call * spread(-20, 20));
      if (rng.uniform(0, 3) == 0) inputs.back().detections.reset();
      if (rng.uniform(0, 8) == 0) inputs.back().frame = Frame();
      inputs.back().delay = std::min(rng.uniform(0, 4), frames[source]++);
    }
    std::set<TargetId> seen;
    for (const Track& track : tracker.update(inputs)) {
      ASSERT_TRUE(sane({track.id, track.box, track.angle, track.confidence})) << call;
      ASSERT_TRUE(std::isfinite(track.velocity.x + track.velocity.y)) << call;
      ASSERT_TRUE(seen.insert(track.id).second);
      ASSERT_EQ(source_of.try_emplace(track.id, track.source).first->second, track.source);
    }
  }
  EXPECT_GT(source_of.size(), 10U);
}

using MotOnDevice = Mot;
KCF_INSTANTIATE_ON(MotOnDevice, Backend::cufft, Backend::cuda);

TEST_P(MotOnDevice, LetsAFrameBeOverwrittenOnReturn) {
  DeviceImage image(picture({}));
  for (int i = 0; i <= 6; ++i) {
    const Boxes truth{at(60 + 4 * i, 100), i >= 3 ? at(300 - 3 * i, 40) : cv::Rect2f()};
    image.assign(picture(truth));
    mot::Input input(0, image.frame(PixelFormat::bgr8));
    if (i == 0 || i == 3) input.detections = found_in(truth);
    const Tracks tracks = tracker.update({input});
    image.assign(picture({}));
    ASSERT_EQ(tracks.size(), i < 3 ? 1U : 2U);
    for (const Track& track : tracks) EXPECT_GT(overlap(track.box, truth[track.id]), 0.8F);
  }
}

TEST(MotTracker, ThreadsThatShareTheSourcesChangeNoTrack) {
  const auto run = [](int threads) {
    mot::Options options;
    options.filter.backend = Backend::cpu;
    options.filter.threads = threads;
    options.max_delay = 2;
    mot::Tracker tracker(options);
    // Objects come and go, so that several sources free models and take ids in one call.
    const auto truth = [](int i) {
      return Boxes{at(60 + 3 * i, 100),
                   i / 8 % 2 == 1 ? at(300 - 3 * i, 20 + 5 * i) : cv::Rect2f()};
    };
    std::vector<std::tuple<TargetId, int, cv::Rect2f>> all;
    for (int i = 2; i < 32; ++i) {
      const cv::Mat frame = picture(truth(i));
      std::vector<mot::Input> inputs;
      for (int source = 0; source < 6; ++source) {
        mot::Input& input = inputs.emplace_back(source, frame);
        input.delay = std::min(source % 3, i - 2);
        input.detections = found_in(truth(i - input.delay));
      }
      for (const Track& track : tracker.update(inputs))
        all.emplace_back(track.id, track.source, track.box);
    }
    return all;
  };
  const auto alone = run(1);
  EXPECT_GT(alone.size(), 6 * 30);
  EXPECT_EQ(run(4), alone);
}

TEST(MotTracker, RefusesWrongOptionsAndUseAfterAMove) {
  mot::Options options;
  options.start_score = kNan;
  EXPECT_THAT([&] { mot::Tracker{options}; }, throws_naming("start_score"));
  mot::Tracker first;
  const mot::Tracker second = std::move(first);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_THAT([&] { first.update({}); }, throws_naming("moved from"));
}

}  // namespace
}  // namespace kcf::test
