// Several targets, sources, threads and back ends.

#include <future>

#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

/// A texture that moves by (3, 2) pixels a frame, for up to 20 frames.
cv::Mat panned(int frame, cv::Size size = {320, 240}, int seed = 0) {
  return texture(size + cv::Size(60, 40), seed)(cv::Rect({60 - 3 * frame, 40 - 2 * frame}, size));
}

std::vector<Result> follow(const Options& options, int targets, int frames) {
  MultiTracker many(options);
  const cv::Mat first = panned(0);
  for (int i = 0; i < targets; ++i) many.add(first, box_number(i));
  for (int frame = 1; frame < frames; ++frame) many.update(panned(frame));
  return many.update(panned(frames));
}

using Many = EveryTracker;
KCF_INSTANTIATE_BACKENDS(Many);

TEST_P(Many, FollowsEachTarget) {
  const std::vector<Result> all = follow(options(), 21, 2);
  ASSERT_EQ(all.size(), 21U);
  for (int i = 0; i < 21; ++i) {
    EXPECT_EQ(all[i].id, i);
    EXPECT_GT(overlap(all[i].box, box_number(i, 2)), 0.85F) << "target " << i;
  }
}

TEST_P(Many, KeepsTheOthersWhenOneIsReplaced) {
  MultiTracker many(options());
  for (int i = 0; i < 3; ++i) many.add(panned(0), box_number(i));
  many.update(panned(1));
  many.remove(1);
  EXPECT_THAT([&] { many.remove(1); }, throws_naming("unknown target id 1"));
  EXPECT_THAT([&] { many.correct(9, scene.box()); }, throws_naming("unknown target id 9"));
  EXPECT_THAT([&] { many.inspect(panned(1), 1); }, throws_naming("unknown target id 1"));
  EXPECT_EQ(many.add(panned(1), box_number(7, 1)), 3);

  const std::vector<Result>& results = many.update(panned(2));
  const std::vector<Result> untouched = follow(options(), 3, 2);
  ASSERT_EQ(results.size(), 3U);
  const float tolerance = is_gpu(backend()) ? 0.05F : 0;
  EXPECT_TRUE(near(results[0].box, untouched[0].box, tolerance));
  EXPECT_TRUE(near(results[1].box, untouched[2].box, tolerance));
  EXPECT_EQ(results[0].id, 0);
  EXPECT_EQ(results[1].id, 2);
  EXPECT_EQ(results[2].id, 3);
  EXPECT_GT(overlap(results[2].box, box_number(7, 2)), 0.85F);
}

TEST_P(Many, TakesSourcesOfDifferentSizesInOneCall) {
  const auto frames = [](int frame) {
    cv::Mat grey;
    cv::cvtColor(panned(frame, {500, 300}, 3), grey, cv::COLOR_BGR2GRAY);
    return std::vector<cv::Mat>{panned(frame), grey};
  };
  MultiTracker many(options());
  many.add(frames(0)[1], box_number(4), 1);
  many.add(frames(0)[0], box_number(2), 0);
  const std::vector<cv::Mat> next = frames(1);
  EXPECT_THAT([&] { many.update(next[0]); }, throws_naming("source 1", "1 frame"));
  EXPECT_THAT(
      [&] {
        many.update({next[0], next[0]});
      },
      throws_naming("source 1", "320x240", "500x300"));

  EXPECT_THAT([&] { many.collect(); }, throws_naming("submit"));
  many.submit({next[0], next[1]});
  EXPECT_THAT([&] { many.remove(0); }, throws_naming("collect", "remove"));
  const std::vector<Result>& results = many.collect();
  EXPECT_TRUE(near(results[0].box, box_number(4, 1), 1));
  EXPECT_TRUE(near(results[1].box, box_number(2, 1), 1));
}

TEST_P(Many, AddsABatchAsItAddsEachTarget) {
  std::vector<cv::Rect2f> boxes(21);
  for (int i = 0; i < 21; ++i) boxes[i] = box_number(i);
  MultiTracker many(options());
  EXPECT_THAT(many.add_many(panned(0), {}), testing::IsEmpty());
  EXPECT_THAT(
      [&] {
        many.add_many(panned(0), {boxes[0], {5, 5, 0, 9}});
      },
      throws_naming("5,5,0,9"));
  EXPECT_THAT(many.add_many(panned(0), {boxes[0], boxes[1]}), testing::ElementsAre(0, 1));
  EXPECT_EQ(many.add_many(panned(0), {boxes.begin() + 2, boxes.end()}).back(), 20);
  const std::vector<Result> expected = follow(options(), 21, 1);
  const std::vector<Result>& results = many.update(panned(1));
  ASSERT_EQ(results.size(), 21U);
  for (int i = 0; i < 21; ++i) {
    EXPECT_TRUE(near(results[i].box, expected[i].box, is_gpu(backend()) ? 0.01F : 0));
  }
}

TEST_P(Many, LeavesTheTargetsOfASourceWithoutAFrameStanding) {
  for (const bool long_term : {false, true}) {
    Options settings = options();
    settings.long_term = settings.follow_camera = long_term;
    MultiTracker many(settings);
    many.add(panned(0), box_number(1), 3);
    many.add(panned(0, {400, 300}), box_number(2), 0);
    Tracker alone(settings);
    alone.init(panned(0), box_number(1));
    Result expected{.box = box_number(1)};
    for (int frame = 1; frame <= 4; ++frame) {
      const cv::Mat always = panned(frame, {400, 300});
      const cv::Mat seldom = panned(frame / 2);
      if (frame % 2 == 0) expected = alone.update(seldom);
      const std::vector<Result>& results =
          frame % 2 == 0 ? many.update_sources({{3, seldom}, {7, seldom}, {0, always}})
                         : many.update_sources({{0, always}});
      ASSERT_EQ(results.size(), 2U);
      EXPECT_TRUE(near(results[0].box, expected.box, is_gpu(backend()) ? 0.01F : 0));
      EXPECT_TRUE(near(results[1].box, box_number(2, frame), 1.5F));
    }
    const cv::Mat frame = panned(3);
    EXPECT_THAT(
        [&] {
          many.update_sources({{3, frame}, {3, frame}});
        },
        throws_naming("two frames of source 3"));
    EXPECT_THAT(
        [&] {
          many.update_sources({{3, frame}, {0, frame}});
        },
        throws_naming("source 0", "400x300"));
    EXPECT_THAT([&] { many.update_sources({{-1, frame}}); }, throws_naming("source must be"));
    EXPECT_TRUE(near(many.update_sources({}).at(0).box, expected.box, 0.01F));
  }
}

TEST_P(Many, TrackersOnSeveralThreadsGiveWhatOneGives) {
  Options settings = options();
  settings.threads = 1;
  const std::vector<Result> serial = follow(settings, 3, 2);
  std::vector<std::future<std::vector<Result>>> runs;
  for (settings.threads = 0; settings.threads < 4; ++settings.threads) {
    runs.push_back(std::async(std::launch::async, follow, settings, 3, 2));
  }
  for (auto& run : runs) {
    const std::vector<Result> results = run.get();
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(same(results[i], serial[i]));
  }
}

TEST_P(Many, RepeatsExactlyAndAgreesWithAnotherBackend) {
  Options reference = options();
  reference.backend = backend() == Backend::cpu ? Backend::opencv : Backend::cpu;
  const std::vector<Result> expected = follow(reference, 2, 10);
  const std::vector<Result> results = follow(options(), 2, 10);
  const std::vector<Result> again = follow(options(), 2, 10);
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(same(results[i], again[i]));
    EXPECT_TRUE(near(results[i].box, expected[i].box, 0.1F));
    EXPECT_NEAR(results[i].confidence, expected[i].confidence, 0.01F);
  }
}

TEST(MultiTracker, MovesAndWorksWithoutTargets) {
  MultiTracker many;
  EXPECT_TRUE(many.update(panned(0)).empty());
  many.add(panned(0), box_number(0));
  MultiTracker moved = std::move(many);
  EXPECT_TRUE(near(moved.update(panned(1)).at(0).box, box_number(0, 1), 1));
}

}  // namespace
}  // namespace kcf::test
