// The engine's operations, on every route.

#include "engine/canvas.hpp"
#include "engine/model.hpp"
#include "support/device_image.hpp"
#include "track/box.hpp"
#include "tracking/fixtures.hpp"
#include "tracking/started.hpp"

namespace kcf::test {
namespace {

using Operations = EveryTracker;
KCF_INSTANTIATE_ENGINES(Operations);

TEST_P(Operations, AProbeFindsThePeakAndChangesNothing) {
  Started one(options(), scene);
  const std::vector<float> model = one.model();
  const Job& job = one.run(&Engine::probe, scene.shifted(7, -4));
  EXPECT_TRUE(near(box_of(job.seen.pose), scene.box() + cv::Point2f(7, -4), 1.5F));
  EXPECT_EQ(box_of(job.state.pose), scene.box());
  const float on_target = job.seen.peak;
  EXPECT_GT(on_target, 2 * one.run(&Engine::probe, texture({320, 240}, 9)).seen.peak);
  EXPECT_EQ(one.model(), model);
}

TEST_P(Operations, TrackingAtTheRateZeroMovesTheStateAlone) {
  Started one(options(), scene);
  const std::vector<float> model = one.model();
  one.target.job.rate = 0;
  EXPECT_TRUE(near(box_of(one.run(&Engine::track, scene.shifted(5, 3)).state.pose),
                   scene.box() + cv::Point2f(5, 3), 1));
  EXPECT_EQ(one.model(), model);
  one.target.job.rate = 1;
  one.run(&Engine::track, scene.shifted(6, 3));
  EXPECT_NE(one.model(), model);
}

TEST_P(Operations, AModelThatWasReadWorksOnAnotherBackend) {
  Options other = options();
  other.backend = backend() == Backend::cpu ? Backend::opencv : Backend::cpu;
  for (const auto& [from, to] : {std::pair(options(), other), std::pair(other, options())}) {
    Started source(from, scene);
    Started copy(to, Scene({320, 240}, scene.box(), 5));
    std::vector<float> model = source.model();
    copy.engine->write({{{copy.target.job.model, model.data()}}});
    EXPECT_EQ(copy.model(), model);
    const TargetState& expected = source.run(&Engine::track, scene.shifted(4, 2)).state;
    const TargetState& state = copy.run(&Engine::track, scene.shifted(4, 2)).state;
    EXPECT_TRUE(near(box_of(state.pose), box_of(expected.pose), 0.05F));
    EXPECT_NEAR(state.confidence, expected.confidence, 0.01F);
  }
}

TEST_P(Operations, QueueInOrderBeforeOneWait) {
  Started one(options(), scene);
  const cv::Mat other = texture({320, 240}, 9);
  const cv::Mat first = scene.frame();
  const std::array<Frame, 2> frames{first, other};
  std::array<Job, 3> jobs{one.target.job, one.target.job, one.target.job};
  for (Job& job : jobs) job.frame = 1;
  const std::array list{&jobs[0], &jobs[1], &jobs[2]};
  one.engine->use_frames(frames, nullptr);
  one.engine->probe(JobList(list).subspan(0, 1));
  one.engine->start(JobList(list).subspan(1, 1));
  one.engine->probe(JobList(list).subspan(2, 1));
  one.engine->wait();
  EXPECT_GT(jobs[2].seen.peak, 2 * jobs[0].seen.peak);
}

TEST_P(Operations, TheDisplacementPenaltyNeedsNoColourModel) {
  const auto shift_with = [&](float penalty) {
    Recipe recipe = make_recipe(options());
    recipe.window.displacement_penalty = penalty;
    recipe.colour.weight = 0;
    Started one(make_engine(options(), recipe), scene);
    return one.run(&Engine::probe, scene.shifted(12, 0)).seen.pose.centre.x - 160;
  };
  EXPECT_NEAR(shift_with(0), 12, 1);
  EXPECT_LT(shift_with(1), shift_with(0) - 0.01F);
}

using GpuFrames = EveryTracker;
KCF_INSTANTIATE_ON(GpuFrames, Backend::cufft, Backend::cuda);

TEST_P(GpuFrames, MayBeGoneOnceAStartHasReleasedThem) {
  Started one(options(), Scene({320, 240}, scene.box(), 5));
  const std::array jobs{&one.target.job};
  {
    const DeviceImage image(scene.frame());
    const Frame frame = image.frame(PixelFormat::bgr8);
    one.engine->use_frames({&frame, 1}, nullptr);
    one.engine->start(jobs);
    one.engine->release_frames();
  }
  const DeviceImage reused(scene.background());
  EXPECT_TRUE(near(box_of(one.run(&Engine::track, scene.shifted(5, 3)).state.pose),
                   scene.box() + cv::Point2f(5, 3), 1));
}

TEST_P(GpuFrames, MayBeFreedOnceTheyAreSampledAndReleased) {
  Started one(options(), scene);
  constexpr Grid kGrid{9, 9};
  const Patch patch{0, {{160, 120}, {1, 0}, {0, 1}}, kGrid};
  std::vector<Pixel> at_once(kGrid.pixels());
  std::vector<Pixel> later = at_once;
  {
    const DeviceImage image(scene.frame());
    const Frame frame = image.frame(PixelFormat::bgr8);
    one.engine->use_frames({&frame, 1}, nullptr);
    one.engine->sample(std::array{SampleJob{patch, at_once.data()}});
    one.engine->wait();
    one.engine->sample(std::array{SampleJob{patch, later.data()}});
    one.engine->release_frames();
  }
  one.run(&Engine::track, scene.shifted(5, 3));
  EXPECT_NE(at_once, std::vector<Pixel>(kGrid.pixels()));
  EXPECT_EQ(later, at_once);
}

TEST_P(GpuFrames, GiveTheSameSamplesOnACanvasThatGrows) {
  Started one(options(), scene);
  const DeviceImage image(scene.frame());
  const Frame frame = image.frame(PixelFormat::bgr8);
  Canvas canvas(*one.engine);
  for (const Grid grid : {Grid{2, 4}, Grid{300, 9}, Grid{8, 8}}) {
    const Patch patch{0, {{160, 120}, {1, 0}, {0, 1}}, grid};
    std::vector<Pixel> own(grid.pixels());
    std::array jobs{SampleJob{patch}, SampleJob{patch, own.data()}, SampleJob{patch}};
    canvas.lay_out(jobs);
    ASSERT_EQ(jobs[1].pixels, own.data());
    ASSERT_EQ(jobs[2].pixels, jobs[0].pixels + grid.pixels());
    one.engine->use_frames({&frame, 1}, nullptr);
    one.engine->sample(jobs);
    one.engine->wait();
    EXPECT_NE(own.back(), 0);
    for (const int i : {0, 2}) EXPECT_TRUE(std::equal(own.begin(), own.end(), jobs[i].pixels));
  }
}

TEST_P(GpuFrames, GiveTheirSamplesBeforeTheSearchThatFollows) {
  Started one(options(), scene);
  constexpr Grid kGrid{33, 19};
  const Patch patch{0, {{160, 120}, {2, 0}, {0, 2}}, kGrid};
  const cv::Mat next = scene.shifted(5, 3);
  const DeviceImage image(next);
  std::vector<std::vector<Pixel>> patches;
  for (const Frame& frame : {Frame(next), image.frame(PixelFormat::bgr8)}) {
    std::vector<Pixel> pixels(kGrid.pixels());
    const std::array jobs{&one.target.job};
    one.engine->use_frames({&frame, 1}, nullptr);
    one.engine->sample(std::array{SampleJob{patch, pixels.data()}});
    one.engine->track(jobs);
    one.engine->wait_for_samples();
    patches.push_back(pixels);
    one.engine->wait();
  }
  EXPECT_NE(patches[0].back(), 0);
  EXPECT_EQ(patches[0], patches[1]);
}

TEST_P(GpuFrames, OnTheHostGiveALargeTargetWhatTheyGiveOnTheDevice) {
  const Scene large({1280, 960}, {400, 300, 300, 360}, 5);
  Started on_host(options(), large);
  Started on_device(options(), large);
  const cv::Mat next = large.shifted(42, -26);
  const DeviceImage image(next);
  const cv::Rect2f found = box_of(on_host.run(&Engine::track, next).state.pose);
  EXPECT_TRUE(near(found, large.box() + cv::Point2f(42, -26), 15));
  EXPECT_TRUE(near(box_of(on_device.run(&Engine::track, image.frame(PixelFormat::bgr8)).state.pose),
                   found, 0.1F));
}

}  // namespace
}  // namespace kcf::test
