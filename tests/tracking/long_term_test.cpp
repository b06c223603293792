// Finding lost targets again.

#include "support/device_image.hpp"
#include "track/box.hpp"
#include "track/long_term/scan.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

class LongTerm : public EveryTracker {
 protected:
  LongTerm() { scene = Scene({480, 320}, {140, 100, 40, 40}); }

  static Options options() {
    Options options = EveryTracker::options();
    options.long_term = true;
    return options;
  }

  /// A tracker that has seen its target for a while, and then not at all.
  Tracker bereft(const Options& settings = options()) const {
    Tracker tracker = started(settings);
    for (int i = 0; i < 6; ++i) tracker.update(scene.frame());
    for (int i = 1; i <= 12; ++i) {
      const Result result = tracker.update(scene.background());
      EXPECT_EQ(result.status, Status::lost) << "in hidden frame " << i;
    }
    return tracker;
  }

  /// Whether `tracker` holds `box` within `frames` showings of `frame`.
  static bool finds(Tracker& tracker, const cv::Mat& frame, const cv::Rect2f& box,
                    int frames = 10) {
    for (int i = 0; i < frames; ++i) {
      const Result result = tracker.update(frame);
      if (result.status == Status::tracking && overlap(result.box, box) > 0.6F) return true;
    }
    return false;
  }

  const cv::Rect2f elsewhere{260, 190, 40, 40};
};

KCF_INSTANTIATE_BACKENDS(LongTerm);

TEST(Sketch, ConcordanceIsLinsAndFallsWithAnyDifference) {
  Sketch wanted;
  cv::RNG(1).fill(cv::Mat(wanted.values, false), cv::RNG::NORMAL, 0, 100);
  const auto with = [&](float gain, float offset) {
    Sketch seen = wanted;
    for (float& value : seen.values) value = gain * value + offset;
    return concordance(wanted, seen);
  };
  EXPECT_NEAR(with(1, 0), 1, 0.01F);
  EXPECT_NEAR(with(-1, 0), -1, 0.1F);
  EXPECT_NEAR(with(0.5F, 0), 0.8F, 0.02F);
  EXPECT_NEAR(with(1, 100), 2.0F / 3, 0.06F);
}

TEST(Scanner, FindsABoxWhereverItIsAmongTheTiles) {
  const Scene scene({900, 500}, {100, 100, 30, 24});
  const std::unique_ptr<Engine> engine = make_engine(Options());
  Scanner scanner(*engine, 1, 1);
  const auto show = [&](const Frame& frame) { engine->use_frames({&frame, 1}, nullptr); };
  const cv::Mat first = scene.frame();
  show(first);
  Job job{};
  job.state.pose = pose_of(scene.box());
  const Sketch wanted = scanner.sketch(std::array{&job})[0];
  const Tiling tiling(extent_of(first.size()), job.state.pose.size);
  ASSERT_GT(tiling.size(), 3);
  for (int step = 0; step <= 20; ++step) {
    const cv::Rect2f box(43.5F * step, 23.8F * step, 30, 24);
    const cv::Mat frame = scene.frame(box);
    show(frame);
    Spots spots;
    for (int i = 0; i < tiling.size(); ++i)
      scanner.scan(std::array{ScanJob{0, tiling[i], &wanted, &spots}});
    EXPECT_TRUE(std::ranges::any_of(spots.best, [&](const Spot& spot) {
      return overlap(box_of(spot.pose), box) > 0.7F;
    })) << box;
  }
}

TEST_P(LongTerm, FindsATargetThatReturns150PixelsAway) {
  Tracker tracker = bereft();
  ASSERT_TRUE(finds(tracker, scene.frame(elsewhere), elsewhere));
  for (int i = 1; i <= 8; ++i) {
    const cv::Rect2f box = elsewhere + cv::Point2f(3.0F * i, 0);
    EXPECT_TRUE(finds(tracker, scene.frame(box), box, 1)) << i << " frames later";
  }
}

using Searching = LongTerm;
KCF_INSTANTIATE_ENGINES(Searching);

TEST_P(Searching, IsOffByDefault) {
  Tracker tracker = bereft(EveryTracker::options());
  EXPECT_FALSE(finds(tracker, scene.frame(elsewhere), elsewhere));
}

TEST_P(Searching, FindsATargetInPlaceInACornerAndAtAnotherSize) {
  for (const cv::Rect2f& box : {scene.box(), cv::Rect2f(438, 2, 40, 40),
                                cv::Rect2f(300, 200, 60, 60), cv::Rect2f(30, 250, 28, 28)}) {
    Tracker tracker = bereft();
    EXPECT_TRUE(finds(tracker, scene.frame(box), box)) << box;
  }
}

TEST_P(Searching, FindsATargetInNv12Frames) {
  Tracker tracker(options());
  const auto frame_of = [](const cv::Mat& nv12) {
    return Frame::on_host(nv12.data, {nv12.cols, nv12.rows * 2 / 3}, nv12.step, PixelFormat::nv12);
  };
  const auto show = [&](const cv::Mat& bgr, int frames) {
    const cv::Mat nv12 = to_nv12(bgr);
    for (int i = 1; i < frames; ++i) tracker.update(frame_of(nv12));
    return tracker.update(frame_of(nv12));
  };
  tracker.init(frame_of(to_nv12(scene.frame())), scene.box());
  show(scene.frame(), 6);
  ASSERT_EQ(show(scene.background(), 12).status, Status::lost);
  EXPECT_GT(overlap(show(scene.frame(elsewhere), 10).box, elsewhere), 0.6F);
}

TEST_P(Searching, LeavesATargetAloneThatPassesWhereALookAlikeWas) {
  if (preset() == Preset::classic) GTEST_SKIP() << "its window is too narrow for this speed";
  const cv::Mat item = texture({24, 24}, 3);
  const auto belt = [&](int x) {
    cv::Mat frame(160, 1280, CV_8UC3, cv::Scalar::all(110));
    for (int left = x % 72; left < 1250; left += 72) item.copyTo(frame({left, 70, 24, 24}));
    return frame;
  };
  Options settings = options();
  settings.long_term = true;
  Tracker tracker(settings);
  tracker.init(belt(30), {30, 70, 24, 24});
  for (int i = -20, x = 30; x < 1150; ++i) {
    x += std::clamp(i, 0, 16);
    const Result result = tracker.update(belt(x));
    ASSERT_NEAR(result.box.x, x, 6) << i;
    ASSERT_EQ(result.status, Status::tracking) << i;
  }
}

TEST_P(Searching, TakesNoStrangerForTheTarget) {
  cv::Mat frame = scene.background().clone();
  texture({40, 40}, 7).copyTo(frame(elsewhere));
  Tracker tracker = bereft();
  for (int i = 0; i < 20; ++i) ASSERT_EQ(tracker.update(frame).status, Status::lost);
}

TEST_P(Searching, ChangesNothingWhileTheTargetIsSeen) {
  Tracker plain = started(EveryTracker::options());
  Tracker tracker = started(options());
  for (int i = 1; i <= 20; ++i) {
    const cv::Mat frame = scene.shifted(3.0F * i, 1.0F * i);
    ASSERT_TRUE(same(tracker.update(frame), plain.update(frame)));
  }
}

/// Like cars seen from a drone. The distractor is the better match in the one doubtful frame.
TEST_P(Searching, StaysOnATargetThatIsCoveredForAFrameBesideADistractor) {
  constexpr int kDoubtful = 10;
  Tracker plain = started(EveryTracker::options());
  Tracker tracker = started(options());
  for (int i = 1; i <= 30; ++i) {
    const cv::Rect box = cv::Rect(scene.box()) + cv::Point(2 * i, 0);
    cv::Mat frame = scene.frame(box);
    if (i >= kDoubtful - 2) frame(box).copyTo(frame(box + cv::Point(0, 76)));
    if (i == kDoubtful)
      cv::addWeighted(frame(box), 0.2, texture(box.size(), 9), 0.8, 0, frame(box));
    const Result result = tracker.update(frame);
    ASSERT_EQ(result.box, plain.update(frame).box) << i;
    if (i > kDoubtful + 3) {
      ASSERT_EQ(result.status, Status::tracking) << i;
      ASSERT_GT(overlap(result.box, cv::Rect2f(box)), 0.6F) << i;
    }
  }
}

TEST_P(Searching, GoesOnWithATargetThatSuddenlyChanges) {
  Tracker plain = started(EveryTracker::options());
  Tracker tracker = started(options());
  Result result;
  Result unaided;
  cv::Rect box = scene.box();
  for (int i = 1; i <= 90; ++i) {
    box.x += 2;
    cv::Mat frame = scene.frame(box);
    if (i >= 10) cv::addWeighted(frame(box), 0.45, texture(box.size(), 9), 0.85, -38, frame(box));
    result = tracker.update(frame);
    unaided = plain.update(frame);
    ASSERT_EQ(result.box, unaided.box) << i;
  }
  EXPECT_GT(overlap(result.box, cv::Rect2f(box)), 0.5F);
  // `classic` matches the new looks so weakly that it reports a loss without `long_term` too.
  EXPECT_EQ(result.status, preset() == Preset::classic ? unaided.status : Status::tracking);
}

TEST_P(Searching, EndsWithACorrection) {
  Tracker tracker = bereft();
  tracker.correct(elsewhere);
  EXPECT_TRUE(finds(tracker, scene.frame(elsewhere), elsewhere, 1));
}

TEST_P(Searching, IsForgottenByASecondInit) {
  Tracker used = bereft();
  scene = Scene({320, 240}, {30, 40, 50, 36}, 5);
  used.init(scene.frame(), scene.box());
  Tracker fresh = started(options());
  for (int i = 0; i < 15; ++i) {
    const cv::Mat frame = i >= 4 && i < 9 ? scene.background() : scene.shifted(i < 4 ? 0 : 180, 0);
    ASSERT_TRUE(same(used.update(frame), fresh.update(frame)));
  }
}

TEST_P(Searching, TakesTurnsAndLeavesTheOtherTargetsAlone) {
  constexpr int kLost = 9;
  const cv::Rect2f landmark(380, 30, 48, 48);
  Tracker alone(EveryTracker::options());
  alone.init(scene.frame(), landmark);
  MultiTracker many(options());
  many.add(scene.frame(), landmark);
  for (int i = 0; i <= kLost; ++i) many.add(scene.frame(), scene.box());
  const auto count_on = [&](const cv::Mat& frame, int frames, const cv::Rect2f& box) {
    std::vector<Result> results;
    for (int i = 0; i < frames; ++i) {
      results = many.update(frame);
      EXPECT_TRUE(near(results.front().box, alone.update(frame).box, 0.05F));
    }
    return std::ranges::count_if(results, [&](const Result& result) {
      return result.status == Status::tracking && overlap(result.box, box) > 0.6F;
    });
  };
  ASSERT_EQ(count_on(scene.frame(), 4, scene.box()), kLost + 1);
  ASSERT_EQ(count_on(scene.background(), 10, scene.box()), 0);
  many.remove(3);
  EXPECT_LE(count_on(scene.frame(elsewhere), 1, elsewhere), 4);
  EXPECT_EQ(count_on(scene.frame(elsewhere), 12, elsewhere), kLost);
}

/// Six targets in a row, of which only one comes back. They share four searches a frame.
TEST_P(Searching, FindsEachOfManyLostTargets) {
  constexpr int kTargets = 6;
  const cv::Mat background = texture({960, 540}, 0);
  const auto home = [](int i) { return cv::Rect(20 + 70 * i, 20, 40, 40); };
  const cv::Rect away(860, 460, 40, 40);
  cv::Mat first = background.clone();
  for (int i = 0; i < kTargets; ++i) texture(away.size(), 50 + i).copyTo(first(home(i)));
  MultiTracker many(options());
  for (int i = 0; i < kTargets; ++i) many.add(first, home(i));
  for (int i = 0; i < 12; ++i) many.update(i < 4 ? first : background);
  for (int back = 0; back < kTargets; ++back) {
    cv::Mat frame = background.clone();
    first(home(back)).copyTo(frame(away));
    int waited = 0;
    while (waited < 60 && overlap(many.update(frame)[back].box, cv::Rect2f(away)) < 0.6F) ++waited;
    EXPECT_LT(waited, 60) << "target " << back;
  }
}

TEST_P(Searching, TakesNoDistractorThatWasInViewForTheTarget) {
  // Beside the target and moving, or far away and still.
  for (const auto& [offset, speed] : {std::pair(60, 1), std::pair(240, 0)}) {
    const auto with_distractor = [&, offset = offset, speed = speed](const cv::Mat& frame,
                                                                     int time) {
      cv::Mat result = frame.clone();
      const cv::Rect box = scene.box();
      scene.frame()(box).copyTo(result(box + cv::Point(offset, speed * time)));
      return result;
    };
    Tracker tracker(options());
    tracker.init(with_distractor(scene.frame(), 0), scene.box());
    for (int i = 1; i < 6; ++i) tracker.update(with_distractor(scene.frame(), i));
    for (int i = 6; i < 20; ++i) {
      ASSERT_EQ(tracker.update(with_distractor(scene.background(), i)).status, Status::lost)
          << offset;
    }
    EXPECT_TRUE(finds(tracker, with_distractor(scene.frame(), 20), scene.box())) << offset;
  }
}

TEST_P(Searching, TakesNoOtherTargetForItsOwn) {
  const auto other = [&](int time) { return cv::Rect(elsewhere) + cv::Point(4 * time, 0); };
  const auto with_other = [&](const cv::Mat& frame, int time) {
    cv::Mat result = frame.clone();
    scene.frame()(scene.box()).copyTo(result(other(time)));
    return result;
  };
  MultiTracker many(options());
  many.add(with_other(scene.frame(), 0), scene.box());
  many.add(with_other(scene.frame(), 0), other(0));
  for (int i = 1; i < 6; ++i) many.update(with_other(scene.frame(), i));
  for (int i = 6; i < 20; ++i) {
    const std::vector<Result>& results = many.update(with_other(scene.background(), i));
    ASSERT_EQ(results[0].status, Status::lost) << i;
    ASSERT_GT(overlap(results[1].box, cv::Rect2f(other(i))), 0.6F) << i;
  }
}

TEST_P(Searching, FollowsAJerkOfTheCamera) {
  cv::Mat world = texture({900, 480}, 3, 24);
  const cv::Rect box(300, 220, 20, 20);
  texture(box.size(), 4).copyTo(world(box));
  const cv::Rect view(0, 0, 640, 480);
  const cv::Point jerk(80, 0);
  for (const bool follows : {true, false}) {
    Options settings = options();
    settings.follow_camera = follows;
    Tracker tracker(settings);
    tracker.init(world(view), box);
    for (int i = 0; i < 6; ++i) tracker.update(world(view));
    EXPECT_EQ(finds(tracker, world(view + jerk), box - jerk, 1), follows);
  }
}

TEST(FollowCamera, NeedsLongTerm) {
  Options options;
  options.follow_camera = true;
  EXPECT_THAT([&] { options.validate(); }, throws_naming("follow_camera", "long_term"));
}

using DeviceSearch = LongTerm;
KCF_INSTANTIATE_ON(DeviceSearch, Backend::cufft, Backend::cuda);

TEST_P(DeviceSearch, FindsATargetInDeviceFrames) {
  for (const PixelFormat format : {PixelFormat::bgr8, PixelFormat::nv12}) {
    const auto on_device = [&](const cv::Mat& bgr) {
      return DeviceImage(format == PixelFormat::nv12 ? to_nv12(bgr) : bgr);
    };
    Options settings = options();
    settings.follow_camera = format == PixelFormat::nv12;
    Tracker tracker(settings);
    const auto show = [&](const cv::Mat& bgr, int frames) {
      const DeviceImage image = on_device(bgr);
      for (int i = 1; i < frames; ++i) tracker.update(image.frame(format));
      return tracker.update(image.frame(format));
    };
    tracker.init(on_device(scene.frame()).frame(format), scene.box());
    show(scene.frame(), 6);
    ASSERT_EQ(show(scene.background(), 12).status, Status::lost);
    const Result back = show(scene.frame(elsewhere), 10);
    EXPECT_EQ(back.status, Status::tracking);
    EXPECT_GT(overlap(back.box, elsewhere), 0.6F);
  }
}

TEST_P(DeviceSearch, OutlivesTargetsThatAreRemovedFromACrowd) {
  MultiTracker many(options());
  const auto show = [&](const cv::Mat& bgr) {
    return many.update(DeviceImage(bgr).frame(PixelFormat::bgr8)).front();
  };
  many.add_many(scene.frame(), std::vector(40, scene.box()));
  for (TargetId id = 39; id > 0; --id) {
    show(scene.frame());
    many.remove(id);
  }
  for (int i = 0; i < 12; ++i) ASSERT_EQ(show(scene.background()).status, Status::lost);
  for (int i = 0; i < 9; ++i) show(scene.frame(elsewhere));
  EXPECT_GT(overlap(show(scene.frame(elsewhere)).box, elsewhere), 0.6F);
}

}  // namespace
}  // namespace kcf::test
