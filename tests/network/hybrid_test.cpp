// The preset hybrid, on each engine. Tests that need the models skip without them.

#include <array>

#include "datasets/score.hpp"
#include "datasets/sequence.hpp"
#include "media/images/image.hpp"
#include "tracking/fixtures.hpp"
#include "tracking/started.hpp"

namespace kcf::test {
namespace {

constexpr const char* kV2 = "models/nanotrack-v2";
constexpr const char* kV3 = "models/nanotrack-v3";

TEST(HybridOptions, ErrorsSayWhatWasExpected) {
  Options options(parse_preset("hybrid"));
  const auto making = [&] { const Tracker tracker(options); };
  EXPECT_THAT(making, throws_naming("network", "backbone.onnx", "head.onnx"));
  options.network = "no such folder";
  options.backend = Backend::automatic;
  EXPECT_THAT(making, throws_naming("no such folder", "backbone.onnx"));
  options.network_interval = 0;
  EXPECT_THAT(making, throws_naming("network_interval", "0"));
  options.network_interval = 1;
  options.kernel = Kernel::gaussian;
  EXPECT_THAT(making, throws_naming("linear", "hybrid"));
}

TEST(HybridOptions, OtherPresetsIgnoreTheNetwork) {
  Options options(Preset::accurate);
  options.network = "no such folder";
  EXPECT_NO_THROW(Tracker{options});
}

TEST(HybridPass, RefinesASurePeakInTheSmallCropAndElseSearchesWhereTheFilterDid) {
  const Recipe recipe = preset_recipe(Preset::hybrid);
  Job sure{.state = first_state(recipe, {{100, 80}, {40, 40}, 0}, {320, 240})};
  sure.state.mean_peak = sure.seen.peak = 0.5F;
  sure.seen.pose.centre = {110, 80};
  const auto asked = [&](Job job) {
    Progress progress{};
    std::vector<float> model(model_floats(recipe));
    const Work work{Operation::track,
                    Phase::locate,
                    &job,
                    &progress,
                    Model(recipe, Carver(model.data())),
                    {},
                    0,
                    0,
                    {},
                    0,
                    {},
                    {},
                    {}};
    const network::Job pass = network_job(recipe, work);
    return std::pair(pass.search_grid, pass.centre.x);
  };
  EXPECT_EQ(asked(sure), std::pair(network::kNearGrid, 110.0F));
  std::array doubts{sure, sure, sure, sure};
  doubts[0].seen.peak = 0.3F;
  doubts[1].state.network.overlap = 0.5F;
  doubts[2].state.frames_lost = 1;
  doubts[3].doubted = true;
  for (const Job& job : doubts) EXPECT_EQ(asked(job), std::pair(network::kSearchGrid, 100.0F));
}

class Hybrid : public EveryTracker {
 protected:
  void SetUp() override {
    KCF_NEEDS_BACKEND(backend());
    KCF_NEEDS_DATA(kV2);
    KCF_NEEDS_DATA(kV3);
  }

  static Options with(int interval, const char* model = kV3) {
    Options settings = options();
    settings.network = data_path(model);
    settings.network_interval = interval;
    return settings;
  }

  /// An engine that doubts no target by itself.
  static std::unique_ptr<Engine> trusting(int interval, float most_change = INFINITY) {
    Recipe recipe = make_recipe(with(interval, kV2));
    recipe.network.doubtful_peak = recipe.network.doubtful_overlap = 0;
    recipe.network.most_change = most_change;
    return make_engine(with(interval, kV2), recipe);
  }

  static bool had_a_pass(const Job& job) { return job.state.network.frames_since_pass == 0; }
};

INSTANTIATE_TEST_SUITE_P(, Hybrid,
                         testing::Combine(testing::Values(Preset::hybrid),
                                          testing::Values(Backend::cpu, Backend::cuda)),
                         EveryTracker::name);

TEST_P(Hybrid, FollowsATargetWithEitherVersion) {
  for (const char* model : {kV2, kV3}) {
    Tracker tracker = started(with(2, model));
    tracker.update(scene.shifted(3, -2));
    const Result result = tracker.update(scene.shifted(6, -4));
    EXPECT_GT(overlap(result.box, scene.box() + cv::Point2f(6, -4)), 0.7F) << model;
    EXPECT_EQ(result.status, Status::tracking) << model;
  }
}

TEST_P(Hybrid, HoldsTheBoxOnAStillScene) {
  Tracker tracker = started(with(1));
  for (int i = 0; i < 3; ++i) EXPECT_EQ(tracker.update(scene.frame()).box, scene.box());
}

TEST_P(Hybrid, EachFrameHasAnEqualShareOfThePasses) {
  constexpr int kInterval = 3;
  const std::unique_ptr<Engine> engine = trusting(kInterval);
  std::array<Target, kInterval> targets;
  std::vector<Job*> jobs;
  engine->reserve(targets.size(), targets.size());
  for (Target& target : targets) {
    target.begin(*engine, checked_pose(scene.box(), {320, 240}), {320, 240});
    jobs.push_back(&target.job);
  }
  for (int index = 0; index <= kInterval + 1; ++index) {
    const cv::Mat image = scene.shifted(2.5F * static_cast<float>(index), 0);
    const Frame frame(image);
    engine->use_frames({&frame, 1}, nullptr);
    index == 0 ? engine->start(jobs) : engine->track(jobs);
    engine->wait();
    for (int i = 0; i < kInterval && index > 0; ++i) {
      EXPECT_EQ(had_a_pass(*jobs[i]), (index - 1) % kInterval == i) << index << ", " << i;
    }
  }
}

TEST_P(Hybrid, AJobInDoubtGetsAPassAndAProbeNone) {
  Started one(trusting(100), scene);
  one.run(&Engine::track, scene.shifted(2.5F, 0));
  EXPECT_FALSE(had_a_pass(one.run(&Engine::track, scene.shifted(5, 0))));
  const std::vector<float> model = one.model();
  one.target.job.doubted = true;
  one.target.job.rate = 0;
  EXPECT_FALSE(had_a_pass(one.run(&Engine::probe, scene.shifted(7.5F, 0))));
  EXPECT_TRUE(had_a_pass(one.run(&Engine::track, scene.shifted(7.5F, 0))));
  EXPECT_EQ(one.model(), model);
}

TEST_P(Hybrid, ATargetThatChangesFasterGetsMorePasses) {
  const auto passes = [&](double change) {
    Started one(trusting(100, NetworkSettings().most_change), scene);
    int count = 0;
    for (int i = 1; i <= 8; ++i) {
      const cv::Rect box = cv::Rect(scene.box()) + cv::Point(2 * i, 0);
      cv::Mat frame = scene.frame(box);
      cv::addWeighted(frame(box), 1 - change, texture(box.size(), 20 + i), change, 0, frame(box));
      count += had_a_pass(one.run(&Engine::track, frame)) ? 1 : 0;
    }
    return count;
  };
  EXPECT_LE(passes(0), 4);
  EXPECT_EQ(passes(0.4), 8);
}

TEST_P(Hybrid, AVanishedTargetGetsAPassAndIsLost) {
  Started one(with(100), scene);
  one.run(&Engine::track, scene.shifted(2.5F, 0));
  const Job& job = one.run(&Engine::track, cv::Mat(240, 320, CV_8UC3, cv::Scalar::all(90)));
  EXPECT_TRUE(had_a_pass(job));
  EXPECT_GT(job.state.frames_lost, 0);
}

TEST_P(Hybrid, AModelsCopyHoldsItsTemplate) {
  Started one(with(1, kV2), scene);
  Started other(with(1, kV2), Scene({320, 240}, scene.box(), 7));
  std::vector<float> values = one.model();
  other.engine->write({{{other.target.job.model, values.data()}}});
  const auto track = [&](Started& which) {
    return result_of(0, which.run(&Engine::track, scene.shifted(4, 3)).state);
  };
  EXPECT_TRUE(same(track(other), track(one)));
}

TEST_P(Hybrid, ATargetAmongOthersGetsWhatItGetsAlone) {
  MultiTracker many(with(1, kV2));
  many.add_many(scene.frame(), {box_number(1), scene.box(), box_number(2)});
  const cv::Mat next = scene.shifted(4, 3);
  EXPECT_TRUE(same(many.update(next)[1], started(with(1, kV2)).update(next)));
}

TEST_P(Hybrid, DimSixteenBitFramesTrackLikeTheirBytes) {
  const auto track = [&](int type, double gain) {
    const auto converted = [&](const cv::Mat& image) {
      cv::Mat grey;
      cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
      grey.convertTo(grey, type, gain);
      return grey;
    };
    Tracker tracker(with(1, kV2));
    tracker.init(converted(scene.frame()), scene.box());
    return tracker.update(converted(scene.shifted(4, 3))).box;
  };
  EXPECT_TRUE(near(track(CV_16U, 4), track(CV_8U, 1), 1.5F));
}

TEST_P(Hybrid, ExtremeBoxesGiveSaneResults) {
  MultiTracker many(with(1, kV2));
  many.add_many(scene.frame(), {{9, 9, 0.01F, 0.01F}, {-5e4F, 3, 1e5F, 1}, {319, 239, 900, 900}});
  const std::vector<Result>& results = many.update(texture({320, 240}, 5));
  ASSERT_EQ(results.size(), 3);
  for (const Result& result : results) EXPECT_TRUE(sane(result));
}

TEST_P(Hybrid, LongTermFindsATargetAgain) {
  Options settings = with(5, kV2);
  settings.long_term = true;
  Tracker tracker = started(settings);
  tracker.update(scene.shifted(2.5F, 0));
  for (int i = 0; i < 2; ++i) tracker.update(scene.background());
  const cv::Point2f move(-110, 80);
  const auto found = [&] {
    const Result result = tracker.update(scene.shifted(move.x, move.y));
    return result.status == Status::tracking && overlap(result.box, scene.box() + move) > 0.5F;
  };
  int frames = 0;
  while (frames < 12 && !found()) ++frames;
  EXPECT_LT(frames, 12);
}

// The diver curls up, which the filter alone cannot follow.
TEST_P(Hybrid, FollowsATargetThatChangesItsShape) {
#ifndef NDEBUG
  GTEST_SKIP() << "too slow without optimisation";
#endif
  KCF_NEEDS_DATA("sequences/otb-Diving");
  const io::Sequence sequence =
      io::read_sequence(io::find_sequence(data_path("sequences/otb-Diving")));
  const std::vector<Label>& labels = sequence.targets.at(0).labels;
  Tracker tracker(with(options().network_interval));
  tracker.init(io::read_image(sequence.frames[0]), sequence.targets[0].start_box());
  std::vector<Label> boxes{labels[0]};
  while (boxes.size() < labels.size()) {
    boxes.emplace_back(tracker.update(io::read_image(sequence.frames[boxes.size()])).box);
  }
  EXPECT_GT(kcf::score(labels, boxes).auc(), 0.42);
}

}  // namespace
}  // namespace kcf::test
