// The kernels against slow, obvious references, on every instruction set and on the GPU.

#include <hwy/targets.h>

#include "engine/cpu/stages.hpp"
#include "track/box.hpp"
#include "tracking/fixtures.hpp"
#include "tracking/processors.hpp"
#include "tracking/reference.hpp"

namespace kcf::test {
namespace {

using Kernels = EveryProcessor;
KCF_INSTANTIATE_PROCESSORS(Kernels);

TEST_P(Kernels, SampleAsOpenCvDoes) {
  const cv::Mat bgr = texture({200, 150}, 2);
  const cv::Mat nv12 = to_nv12(bgr);
  cv::Mat from_nv12;
  cv::cvtColor(nv12, from_nv12, cv::COLOR_YUV2BGR_NV12);
  const Frame planes = Frame::on_host(nv12.data, bgr.size(), nv12.step, PixelFormat::nv12);
  Options settings = options(Preset::classic);
  settings.patch_size = {76, 60};
  for (const cv::Rect2f& box : std::vector<cv::Rect2f>{{70.3F, 50.6F, 41, 33}, {-8, 131, 17, 25}}) {
    for (const bool is_nv12 : {false, true}) {
      const Frame frame = is_nv12 ? planes : Frame(bgr);
      Tracker tracker(settings);
      tracker.init(frame, box);
      const std::vector<cv::Mat> patches = tracker.inspect(frame).patches;
      ASSERT_EQ(patches.size(), 15U);
      for (const auto& [index, degrees] : {std::pair{7, 0}, {12, 10}}) {
        const double c = std::cos(degrees * CV_PI / 180);
        const double s = std::sin(degrees * CV_PI / 180);
        const cv::Matx22d step = cv::Matx22d(c, -s, s, c) *
                                 cv::Matx22d(2.5 * box.width / 76, 0, 0, 2.5 * box.height / 60);
        const cv::Vec2d corner = cv::Vec2d(centre_of(box).x - 0.5, centre_of(box).y - 0.5) -
                                 step * cv::Vec2d(37.5, 29.5);
        cv::Mat expected;
        cv::warpAffine(
            is_nv12 ? from_nv12 : bgr, expected,
            cv::Matx23d(step(0, 0), step(0, 1), corner[0], step(1, 0), step(1, 1), corner[1]),
            settings.patch_size, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
        // NV12 is mixed before it is converted, so the two differ where a colour is clipped.
        EXPECT_LT(cv::norm(patches[index], expected, cv::NORM_L1) / (76 * 60 * 3),
                  is_nv12 ? 1 : 0.5);
        EXPECT_LE(cv::norm(patches[index], expected, cv::NORM_INF), is_nv12 ? 20 : 3);
      }
    }
  }
}

TEST_P(Kernels, SampleLargeWindowsWithoutAShift) {
  cv::Mat_<uchar> ramp(256, 2048);
  for (int x = 0; x < ramp.cols; ++x) ramp.col(x) = x / 8;
  Tracker tracker(options(Preset::classic));
  tracker.init(ramp, {724, 100, 600, 50});
  const cv::Mat_<cv::Vec3b> patch = tracker.inspect(ramp).patches.at(7);
  for (int x = 0; x < 128; ++x)
    EXPECT_NEAR(patch(64, x)[0], (1024 + (x - 63.5) * 1500 / 128) / 8 - 0.5, 1);
}

TEST_P(Kernels, RespondAsKernelRidgeRegressionDoes) {
  const Scene scene;
  for (const Kernel kernel : {Kernel::gaussian, Kernel::linear}) {
    Options settings = options(Preset::classic);
    settings.kernel = kernel;
    settings.patch_size = kernel == Kernel::gaussian ? cv::Size(100, 88) : cv::Size(96, 92);
    const Recipe recipe = make_recipe(settings);
    Tracker tracker(settings);
    tracker.init(scene.frame(), scene.box());
    const Planes x = reference_features(tracker.inspect(scene.frame()).patches.at(7), recipe);
    const Inspection seen = tracker.inspect(scene.shifted(7, -4));
    const double sigma = recipe.filter.label_sigma * std::sqrt(recipe.grid.cells()) / 2.5;
    const Plane expected =
        reference_response(reference_features(seen.patches.at(7), recipe), x, recipe, sigma);
    ASSERT_GT(cv::norm(expected, cv::NORM_INF), 0.2);
    // The label is cut off at the highest frequency, which moves it by about a percent.
    EXPECT_LT(cv::norm(Plane(seen.responses.at(7)), expected, cv::NORM_INF), 0.01);
  }
}

TEST_P(Kernels, FollowAKnownShiftGrowthAndTurn) {
  const Scene scene;
  for (const Preset preset : {Preset::standard, Preset::accurate}) {
    Options settings = options(preset);
    settings.rotation = true;
    Tracker tracker(settings);
    tracker.init(scene.frame(), scene.box());
    for (int frame = 1; frame <= 4; ++frame) {
      SCOPED_TRACE(cv::format("%s, frame %d", to_string(preset), frame));
      const cv::Rect2f box(140 + 2.5F * frame, 100 - 1.75F * frame, 40 + frame, 40 + frame);
      const Result result = tracker.update(scene.frame(box, 2.0F * frame));
      EXPECT_TRUE(near(result.box, box, 1.6F));
      EXPECT_NEAR(result.angle, 2 * frame, 1.5);
    }
  }
}

TEST(Fhog, EqualsItsDefinitionOnEveryInstructionSet) {
  const cv::Mat frame = texture({200, 150}, 4);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [preset, grid] : {std::pair(Preset::classic, Grid{32, 32}),
                                       {Preset::classic, {19, 7}},
                                       {Preset::standard, {24, 24}},
                                       {Preset::standard, {19, 7}}}) {
      Recipe recipe = preset_recipe(preset);
      recipe.colour.mask = 0;
      recipe.grid = grid;
      recipe.pyramid = {};
      FftWorkspace workspace(recipe, 1, Memory::host, [] { return make_fft(Backend::cpu); });
      Matrix<float> model({static_cast<int>(model_floats(recipe))});
      Job job{.state = first_state(recipe, {{100, 75}, {50, 40}, 0}, {200, 150}),
              .model = model.data(),
              .image = view_of(frame)};
      run_on_cpu(Operation::probe, job, workspace);
      cv::Mat patch(size_of(grid), CV_8UC4, workspace.batch().work(recipe, 0).scratch.patch);
      cv::cvtColor(patch, patch, cv::COLOR_BGRA2BGR);
      const Planes expected = reference_features(patch, recipe);
      for (int channel = 0; channel < recipe.channels(); ++channel) {
        const cv::Mat plane(grid.height, grid.width, CV_32F,
                            workspace.batch().features + channel * grid.cells());
        EXPECT_LT(cv::norm(Plane(plane), expected[channel], cv::NORM_INF), 2e-5)
            << hwy::TargetName(target) << ", channel " << channel;
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace kcf::test
