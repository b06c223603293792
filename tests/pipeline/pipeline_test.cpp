#include "kcf/pipeline.hpp"

#include <future>
#include <thread>

#include "media/footage.hpp"
#include "pipeline/run_spacing.hpp"
#include "support/environment.hpp"
#include "support/scene.hpp"

namespace kcf::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using Indices = std::vector<std::int64_t>;

/// What a made-up video shows: a target that moves from frame `enters` on.
struct Film {
  int frames = 30;
  double fps = 25;
  int enters = 0;
  bool is_live = false;
  bool breaks = false;
  bool stalls = false;
  int silent_polls = 0;  ///< Until then it counts as live, as a URL does.
};

const Scene& scene() {
  static const Scene one({320, 240}, {40, 100, 40, 40});
  return one;
}

cv::Rect2f box_at(std::int64_t index) {
  return scene().box() + cv::Point2f(2.0F * std::abs(index % 200 - 100), 0);
}

class FilmFootage : public io::Footage {
 public:
  explicit FilmFootage(const Film& film) : film_(film) {}

  std::optional<Picture> next() override {
    if (next_ == film_.frames && film_.breaks) io::fail("the tape is torn");
    if (next_ == film_.frames) return std::nullopt;
    cv::Mat image = next_ < film_.enters ? scene().background() : scene().frame(box_at(next_));
    cv::Mat noise(image.size(), CV_16SC3);
    cv::RNG(next_ + 1).fill(noise.reshape(1), cv::RNG::NORMAL, 0, 4);
    cv::Mat noisy;
    cv::add(image, noise, noisy, cv::noArray(), CV_8UC3);
    Picture picture(noisy);
    picture.index = next_++;
    picture.time = picture.index / film_.fps;
    picture.fps = film_.fps;
    return picture;
  }

  bool ready(std::chrono::milliseconds /*patience*/) override {
    return !film_.stalls && film_.silent_polls-- <= 0;
  }
  bool is_live() const override { return film_.is_live || film_.silent_polls > 0; }
  std::size_t size() const override { return film_.frames; }
  double fps() const override { return film_.fps; }

 private:
  Film film_;
  int next_ = 0;
};

class Pipelines : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    KCF_NEEDS_BACKEND(GetParam());
    options_.tracker.filter.backend = GetParam();
  }

  /// Its detector is never wrong.
  Pipeline pipeline(const std::vector<Film>& films) {
    std::vector<Video> videos;
    videos.reserve(films.size());
    for (const Film& film : films) videos.emplace_back(std::make_unique<FilmFootage>(film));
    runs_.assign(films.size(), {});
    const auto detect = [this, films](const std::vector<Picture>& pictures) {
      if (before_run_) before_run_(pictures[0]);
      batches_.push_back(pictures.size());
      std::vector<Detector::Boxes> found;
      for (const Picture& picture : pictures) {
        runs_[picture.source].push_back(picture.index);
        found.emplace_back(picture.index >= films[picture.source].enters ? 1 : 0,
                           mot::Detection{box_at(picture.index)});
      }
      return found;
    };
    return Pipeline::detecting(std::move(videos), detect, options_);
  }

  std::vector<Tracked> play(const std::vector<Film>& films) {
    std::vector<Tracked> frames;
    Pipeline running = pipeline(films);
    while (std::optional<Tracked> frame = running.read()) frames.push_back(std::move(*frame));
    return frames;
  }

  static void expect_on_target(const Tracked& frame) {
    ASSERT_EQ(frame.tracks.size(), 1) << "in frame " << frame.picture.index;
    EXPECT_EQ(frame.tracks[0].source, frame.picture.source);
    EXPECT_GT(overlap(frame.tracks[0].box, box_at(frame.picture.index)), 0.7F);
  }

  PipelineOptions options_;
  std::function<void(const Picture&)> before_run_;
  std::vector<Indices> runs_;
  std::vector<std::size_t> batches_;
};

INSTANTIATE_TEST_SUITE_P(Threads, Pipelines, testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& test) { return to_string(test.param); });

TEST_P(Pipelines, AnswerEveryFrameOfEveryFileInTurn) {
  options_.every = 5;
  const std::vector<Tracked> frames = play({{.frames = 12, .silent_polls = 9}, {.frames = 3}});
  ASSERT_EQ(frames.size(), 15);
  for (int i = 0; i < 15; ++i) {
    EXPECT_EQ(frames[i].picture.source, i < 6 ? i % 2 : 0);
    EXPECT_EQ(frames[i].picture.index, i < 6 ? i / 2 : i - 3);
    EXPECT_EQ(frames[i].found.has_value(), frames[i].picture.index % 5 == 0);
    expect_on_target(frames[i]);
  }
  EXPECT_THAT(runs_, ElementsAre(Indices{0, 5, 10}, Indices{0}));
  EXPECT_THAT(batches_, ElementsAre(2, 1, 1));
}

TEST_P(Pipelines, GiveTheSameResultHoweverLongTheDetectorTakes) {
  const std::vector<Film> films{{}, {.enters = 9}, {.frames = 20}};
  const std::vector<Tracked> first = play(films);
  const auto batches = std::exchange(batches_, {});
  before_run_ = [](const Picture& one) {
    std::this_thread::sleep_for(std::chrono::milliseconds(one.index % 3 * 5));
  };
  const std::vector<Tracked> second = play(films);
  EXPECT_EQ(batches_, batches);
  ASSERT_EQ(second.size(), first.size());
  ASSERT_FALSE(first.empty());
  expect_on_target(first.back());
  for (std::size_t i = 0; i < first.size(); ++i) {
    EXPECT_TRUE(std::ranges::equal(first[i].tracks, second[i].tracks, {}, &mot::Track::box,
                                   &mot::Track::box));
  }
}

TEST_P(Pipelines, DetectOnAFifthOfFastFootageAndOnAllOfSlow) {
  const std::vector<Tracked> frames = play({{.frames = 100}, {.frames = 20, .fps = 10}});
  EXPECT_EQ(frames.size(), 120);
  for (const Tracked& frame : frames) expect_on_target(frame);
  EXPECT_THAT(runs_[0].size(), testing::AllOf(testing::Ge(12), testing::Le(20)));
  EXPECT_EQ(runs_[1].size(), 20);
}

TEST_P(Pipelines, LetCamerasTakeTurns) {
  play(std::vector<Film>(10, {.frames = 40}));
  ASSERT_GT(batches_.size(), 1);
  batches_.erase(batches_.begin());
  EXPECT_THAT(batches_, Each(testing::Le(GetParam() == Backend::cpu ? 4 : 16)));
}

TEST_P(Pipelines, RestOnAStillSceneAndWakeForANewcomer) {
  constexpr int kEnters = 110;
  const std::vector<Tracked> frames = play({{.frames = 130, .enters = kEnters}});
  EXPECT_THAT(Indices(runs_[0].begin(), runs_[0].begin() + 6),
              ElementsAre(0, 25, 50, 75, 100, kEnters));
  std::for_each(frames.begin() + kEnters, frames.end(), expect_on_target);
}

TEST_P(Pipelines, AnswerLiveFramesWhileTheDetectorIsBusyAndACameraStalls) {
  std::promise<void> release;
  before_run_ = [busy = release.get_future().share()](const Picture&) { busy.wait(); };
  Pipeline running =
      pipeline({{.is_live = true, .stalls = true}, {.frames = 9999, .is_live = true}});
  for (int i = 0; i < 8; ++i) EXPECT_THAT(running.read()->tracks, testing::IsEmpty());
  release.set_value();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  Tracked frame = running.read().value();
  while (!frame.found) frame = running.read().value();
  EXPECT_EQ(frame.found->index, 0);
  EXPECT_GE(frame.picture.index, 8);
  expect_on_target(frame);
}

TEST_P(Pipelines, PassOnTheDetectorsErrorAfterTheFramesBeforeIt) {
  options_.every = 5;
  before_run_ = [](const Picture& one) {
    if (one.index == 5) throw std::domain_error("no such model");
  };
  Pipeline running = pipeline({{}});
  for (int i = 0; i < 5; ++i) EXPECT_EQ(running.read()->picture.index, i);
  EXPECT_THROW(running.read(), std::domain_error);
  EXPECT_FALSE(running.read());
}

TEST_P(Pipelines, LeaveTheOthersRunningWhenASourceBreaks) {
  std::vector<std::string> notices;
  options_.video.notify = [&](std::string_view line) { notices.emplace_back(line); };
  Pipeline running = pipeline({{.frames = 2, .breaks = true}, {.frames = 9}});
  for (int i = 0; i < 11; ++i) expect_on_target(running.read().value());
  EXPECT_THAT(notices, ElementsAre("the tape is torn"));
  EXPECT_THAT([&] { running.read(); }, throws_naming<DataError>("1 of the 2", "torn"));
}

TEST_P(Pipelines, FindANewcomerBeforeItsFirstDetectionOffline) {
  options_.every = 10;
  options_.offline = true;
  const std::vector<Tracked> frames = play({{.frames = 150, .enters = 14}});
  ASSERT_EQ(frames.size(), 150);
  EXPECT_THAT(frames[9].tracks, testing::IsEmpty());
  std::for_each(frames.begin() + 16, frames.end(), expect_on_target);
  EXPECT_THAT([&] { play({{.is_live = true}}); }, throws_naming("is live", "offline"));
}

TEST(UnevenRuns, ForgetAnEmptyScene) {
  RunSpacing runs;
  std::int64_t frame = 0;
  const auto run_unevenly = [&] {
    for (int i = 0; i < 9; ++i) runs.note(frame += 3 + i % 2);
  };
  run_unevenly();
  EXPECT_EQ(runs.frames(), 4);
  runs.note(frame += 500);
  const RunSpacing just_after = runs;
  run_unevenly();
  EXPECT_EQ(runs.frames(), 4);
  EXPECT_EQ(runs.frames(just_after), 500);
}

}  // namespace
}  // namespace kcf::test
