#include "track/mot/offline.hpp"

#include "mot/objects.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using testing::ElementsAre;
using Found = std::vector<mot::Detection>;
using Tracks = std::vector<mot::Track>;

class Offline : public EveryTracker {
 protected:
  /// `found` says what the detector finds in a frame, if it runs. Without `truth` there are no
  /// pixels.
  std::vector<Tracks> run(int frames, const std::function<Boxes(int)>& truth,
                          const std::function<std::optional<Found>(int)>& found) {
    mot::Options all;
    all.filter = options();
    mot::OfflineTracker tracker(all);
    std::vector<Tracks> answers;
    std::vector<std::weak_ptr<cv::Mat>> pictures;
    for (int i = 0; i <= frames; ++i) {
      if (i == frames) {
        tracker.finish(4);
      } else {
        const auto image = std::make_shared<cv::Mat>(picture(truth ? truth(i) : Boxes()));
        pictures.emplace_back(image);
        mot::Input input(4, truth ? Frame(*image) : Frame());
        input.detections = found(i);
        tracker.push({input}, {image});
      }
      while (const auto tracks = tracker.pop(4)) {
        EXPECT_TRUE(pictures[answers.size()].expired());
        answers.push_back(*tracks);
      }
      EXPECT_LT(pictures.size() - answers.size(), mot::OfflineTracker::kWindow);
    }
    EXPECT_EQ(answers.size(), frames);
    return answers;
  }
};

INSTANTIATE_TEST_SUITE_P(, Offline,
                         testing::Combine(testing::Values(Preset::standard),
                                          testing::Values(Backend::cpu, Backend::cufft,
                                                          Backend::cuda)),
                         EveryTracker::name);

TEST_P(Offline, FindsAnObjectBeforeItsFirstDetection) {
  const auto place = [](int i) { return at(200 - 5 * std::abs(i % 40 - 18), 100); };
  const auto answers = run(
      39, [&](int i) { return i < 12 ? Boxes() : Boxes{place(i)}; },
      [&](int i) -> std::optional<Found> {
        if (i % 10 != 0) return std::nullopt;
        return i < 12 ? Found() : Found{{place(i)}};
      });
  for (int i = 0; i < 12; ++i) EXPECT_TRUE(answers[i].empty()) << i;
  for (int i = 16; i < 39; ++i) {
    ASSERT_THAT(ids(answers[i]), ElementsAre(0)) << i;
    EXPECT_GT(overlap(answers[i][0].box, place(i)), 0.75F) << i;
    EXPECT_EQ(answers[i][0].detection, i % 10 == 0 ? 0 : -1);
    EXPECT_EQ(answers[i][0].source, 4);
  }
}

TEST_P(Offline, FillsGapsAndDropsFalseAlarmsThroughALongVideo) {
  for (const bool has_pixels : {true, false}) {
    const auto place = [](int i) { return at(10 + i, 100); };
    const auto is_hidden = [](int i) { return i % 70 >= 45 && i % 70 < 65; };
    const std::function truth = [&](int i) { return is_hidden(i) ? Boxes() : Boxes{place(i)}; };
    const auto answers = run(230, has_pixels ? truth : nullptr, [&](int i) {
      Found found;
      if (!is_hidden(i)) found.push_back({place(i)});
      if (i % 100 == 17) found.push_back({at(340 - i, 10)});
      return found;
    });
    for (int i = 0; i < 230; ++i) {
      ASSERT_THAT(ids(answers[i]), ElementsAre(0)) << i;
      EXPECT_GT(overlap(answers[i][0].box, place(i)), 0.85F) << i;
      EXPECT_EQ(answers[i][0].age, i);
    }
  }
}

TEST_P(Offline, FillsTheLongestGapWhereverItLies) {
  for (int first = 50; first < 70; ++first) {
    const auto answers = run(200, nullptr, [&](int i) {
      return i > first && i < first + 50 ? Found() : Found{{at(10 + i, 100)}};
    });
    for (int i = 0; i < 200; ++i) ASSERT_THAT(ids(answers[i]), ElementsAre(0)) << first << ' ' << i;
  }
}

TEST_P(Offline, KeepsWhatMostOfAShortClipShows) {
  const auto answers =
      run(3, nullptr, [](int i) { return i < 2 ? Found{{at(60, 100)}} : Found(); });
  for (const int i : {0, 1}) EXPECT_THAT(ids(answers[i]), ElementsAre(0));
}

TEST(OfflineTracker, KeepsAnObjectOfFewFramesIfTheyLastForSeconds) {
  for (const double interval : {1.0, 0.04}) {
    mot::OfflineTracker tracker({});
    for (int i = 0; i < 30; ++i) {
      const Found found = i >= 10 && i < 14 ? Found{{at(60, 100)}} : Found();
      tracker.push({{0, Frame(), found, i * interval}}, {nullptr});
    }
    tracker.finish(0);
    std::size_t count = 0;
    while (const auto tracks = tracker.pop(0)) count += tracks->size();
    EXPECT_EQ(count, interval == 1 ? 4 : 0);
  }
}

TEST(OfflineTracker, AnswersFramesByTheirOwnSizeWhenTheSourceShrinks) {
  mot::OfflineTracker tracker({});
  const cv::Mat large = picture({at(300, 150)});
  cv::Mat small;
  cv::resize(large, small, {}, 0.5, 0.5);
  for (int i = 0; i < 8; ++i) {
    mot::Input input(0, i < 7 ? large : small);
    if (i % 3 == 0) input.detections = Found{{at(300, 150)}};
    tracker.push({input}, {nullptr});
  }
  for (int i = 0; i < 7; ++i)
    EXPECT_THAT(ids(tracker.pop(0).value_or(Tracks())), ElementsAre(0)) << i;
}

TEST_P(Offline, AnyBoxesGiveFiniteTracksWithDistinctIds) {
  cv::RNG rng(2);
  const auto side = [&] { return rng.uniform(0, 3) > 0 ? 40 : std::exp(rng.uniform(-3.0F, 7.0F)); };
  const auto found = [&](int) -> std::optional<Found> {
    if (rng.uniform(0, 3) > 0) return std::nullopt;
    Found boxes(rng.uniform(0, 6));
    for (mot::Detection& one : boxes)
      one.box = {rng.uniform(-9.0F, 60.0F), rng.uniform(-9.0F, 60.0F), side(), side()};
    return boxes;
  };
  std::size_t count = 0;
  for (const Tracks& tracks : run(
           170, [](int i) { return Boxes{at(i % 30, 5)}; }, found)) {
    count += tracks.size();
    EXPECT_TRUE(std::ranges::adjacent_find(tracks, {}, &mot::Track::id) == tracks.end());
    for (const mot::Track& track : tracks)
      ASSERT_TRUE(sane({track.id, track.box, track.angle, track.confidence}));
  }
  EXPECT_GT(count, 20);
}

TEST_P(Offline, TakesSourcesThatChangeSizeAndStartAgain) {
  mot::Options all;
  all.filter = options();
  mot::OfflineTracker tracker(all);
  const cv::Mat small = picture({at(60, 100)});
  cv::Mat large;
  cv::resize(small, large, {}, 2, 2);
  for (const TargetId id : {0, 1}) {
    for (int i = 0; i < 12; ++i) {
      const cv::Rect2f box = i < 7 ? at(60, 100) : cv::Rect2f(120, 200, 80, 80);
      mot::Input input(0, i < 7 ? small : large);
      if (i % 3 == 0) input.detections = Found{{box}};
      tracker.push({input}, {nullptr});
    }
    tracker.finish(0);
    for (int i = 0; i < 12; ++i) {
      const Tracks tracks = tracker.pop(0).value_or(Tracks());
      ASSERT_THAT(ids(tracks), ElementsAre(id)) << i;
      EXPECT_NEAR(tracks[0].box.x, i < 7 ? 60 : 120, 2) << i;
    }
    EXPECT_FALSE(tracker.pop(0));
  }
}

}  // namespace
}  // namespace kcf::test
