// What only the GPU engine has: device frames, mapped memory and two routes.

#include <dlfcn.h>

#include <cstdlib>
#include <deque>
#include <future>

#include "core/text.hpp"
#include "engine/engine.hpp"
#include "support/device_image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using Device = EveryTracker;
KCF_INSTANTIATE_ON(Device, Backend::cufft, Backend::cuda);

TEST_P(Device, FramesGiveWhatHostFramesGive) {
  for (const PixelFormat format : {PixelFormat::bgr8, PixelFormat::nv12}) {
    Options settings = options();
    settings.rotation = format == PixelFormat::nv12;
    Tracker from_host(settings);
    Tracker from_device(settings);
    scene = Scene({640, 480}, {21, 301, 40, 40});
    for (int i = 0; i <= 5; ++i) {
      const cv::Mat bgr = scene.frame(scene.box() + cv::Point2f(7.0F * i, 0), 3.0F * i);
      const cv::Mat image = format == PixelFormat::nv12 ? to_nv12(bgr) : bgr;
      const DeviceImage copy(image);
      const Frame host = Frame::on_host(image.data, bgr.size(), image.step, format);
      if (i == 0) {
        from_host.init(host, scene.box());
        from_device.init(copy.frame(format), scene.box());
      } else {
        EXPECT_TRUE(same(from_device.update(copy.frame(format)), from_host.update(host)));
      }
    }
  }
}

TEST_P(Device, RefusesHostMemoryAndMissingGpus) {
  const cv::Mat image = scene.frame();
  const Frame wrong = Frame::on_device(image.data, image.size(), image.step, PixelFormat::bgr8);
  Tracker tracker = started();
  EXPECT_THAT([&] { tracker.update(wrong); }, throws_naming("on_device"));
  EXPECT_TRUE(near(tracker.update(image).box, scene.box(), 0.5F));
  Options settings = options();
  settings.device = 99;
  EXPECT_THAT([&] { Tracker{settings}; }, throws_naming<Unavailable>("device 99"));
}

TEST_P(Device, TracksInMappedMemoryOnTheCufftRoute) {
  Options mapped = options();
  mapped.mapped_memory = true;
  const std::string route = describe_backend(mapped);
  if (route.find("fused") != std::string::npos) GTEST_SKIP() << "the fused route has no matrices";
  EXPECT_THAT(route, testing::HasSubstr("mapped"));
  EXPECT_THAT(describe_backend(options()), testing::Not(testing::HasSubstr("mapped")));
  Tracker tracker = started(mapped);
  for (int i = 1; i <= 3; ++i) {
    const cv::Rect2f truth = scene.box() + cv::Point2f(3.0F * i, 0);
    EXPECT_GT(overlap(tracker.update(scene.frame(truth)).box, truth), 0.8F);
  }
}

template <typename Function>
Function* from_the_driver(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
}

TEST_P(Device, WorksFromAnyThreadIfMadeUnderACallersOwnContext) {
  Tracker usual = started();
  void* own = nullptr;
  ASSERT_EQ(from_the_driver<int(void**, unsigned, int)>("cuCtxCreate_v2")(&own, 0, 0), 0);
  {
    Tracker tracker = started();
    const auto step = [&](float shift) {
      const cv::Mat frame = scene.frame(scene.box() + cv::Point2f(shift, 0));
      EXPECT_TRUE(same(tracker.update(frame), usual.update(frame)));
    };
    step(3);
    std::async(std::launch::async, step, 6).get();
    void* current = nullptr;
    ASSERT_EQ(from_the_driver<int(void**)>("cuCtxPopCurrent_v2")(&current), 0);
    EXPECT_EQ(current, own);
    step(9);
  }
  EXPECT_EQ(from_the_driver<int(void*)>("cuCtxDestroy_v2")(own), 0);
}

TEST(AutomaticBackend, TakesTheCpuWhereTheGpuCannotBeUsed) {
  KCF_NEEDS_BACKEND(Backend::cuda);
  Options options;
  options.backend = Backend::automatic;
  EXPECT_THAT(describe_backend(options), testing::HasSubstr("CUDA engine"));
  options.device = 99;
  EXPECT_THAT(describe_backend(options), testing::HasSubstr("CPU engine"));
}

TEST(FusedRoute, TakesOnlyRecipesThatItRuns) {
  KCF_NEEDS_BACKEND(Backend::cuda);
  Options options;
  options.backend = Backend::cuda;
  const auto is_fused = [&](void (*change)(Recipe&)) {
    Recipe recipe;
    change(recipe);
    return make_engine(options, recipe)->describe().find("fused") != std::string::npos;
  };
  EXPECT_TRUE(is_fused([](Recipe&) {}));
  EXPECT_TRUE(is_fused([](Recipe& r) { r.colour.weight = 0; }));
  EXPECT_TRUE(is_fused([](Recipe& r) { r.grid = {32, 32}; }));
  EXPECT_TRUE(is_fused([](Recipe& r) { r = preset_recipe(Preset::accurate); }));
  EXPECT_FALSE(is_fused([](Recipe& r) { r.grid = {24, 32}; }));
  EXPECT_FALSE(is_fused([](Recipe& r) { r.features.axes = 9; }));
  EXPECT_FALSE(is_fused([](Recipe& r) { r.pyramid.scales = 3; }));
  EXPECT_FALSE(is_fused([](Recipe& r) { r.filter.kind = FilterKind::bacf; }));
}

/// Sets KCF_SHARED_MEMORY_KB to the parameter.
class FusedPolicy : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    KCF_NEEDS_BACKEND(Backend::cuda);
    if (const char* value = std::getenv(kName)) before_ = value;
    setenv(kName, GetParam(), 1);
  }
  void TearDown() override { setenv(kName, before_.c_str(), 1); }

  static constexpr const char* kName = "KCF_SHARED_MEMORY_KB";

 private:
  std::string before_;
};
INSTANTIATE_TEST_SUITE_P(, FusedPolicy, testing::Values("64", "99", "163", "227"),
                         [](const auto& one) { return std::string(one.param); });

TEST_P(FusedPolicy, FollowsAsTheCufftRouteDoes) {
  const Scene scene;
  Options linear;
  linear.kernel = Kernel::linear;
  linear.rotation = true;
  Options large;
  large.patch_size = {128, 128};
  for (Options options : {Options(), linear, large, Options(Preset::accurate)}) {
    options.backend = Backend::cuda;
    const std::string engine = describe_backend(options);
    ASSERT_THAT(engine, testing::HasSubstr("fused"));
    if (engine.find(text(" ", GetParam(), " KB")) == std::string::npos)
      GTEST_SKIP() << "this GPU is of a smaller class";
    if (GetParam() != std::string_view("227")) {
      EXPECT_THAT(engine, testing::Not(testing::HasSubstr("clusters")));
    }
    Tracker fused(options);
    MultiTracker many(options);
    options.backend = Backend::cufft;
    Tracker reference(options);
    fused.init(scene.frame(), scene.box());
    many.add_many(scene.frame(), std::vector(9, scene.box()));
    reference.init(scene.frame(), scene.box());
    for (int i = 1; i <= 8; ++i) {
      const cv::Mat frame = scene.frame({140.0F + 3 * i, 100.0F - i, 40 + 0.4F * i, 40 + 0.2F * i});
      const Result result = fused.update(frame);
      const Result expected = reference.update(frame);
      ASSERT_TRUE(near(result.box, expected.box, 0.1F)) << "frame " << i;
      ASSERT_NEAR(result.confidence, expected.confidence, 0.03F);
      const std::vector<Result>& others = many.update(frame);
      ASSERT_EQ(others.size(), 9);
      for (const Result& other : others) ASSERT_TRUE(same(other, result));
    }
  }
}

TEST_P(FusedPolicy, RefusesAnUnknownClass) {
  setenv(kName, text(GetParam(), "k").c_str(), 1);
  Options options;
  options.backend = Backend::cuda;
  EXPECT_THAT([&] { const Tracker tracker(options); }, throws_naming(kName, "99"));
}

TEST(HostWindows, GiveWhatDeviceFramesGive) {
  KCF_NEEDS_BACKEND(Backend::cuda);
  constexpr int kSources = 6;
  Options options;
  options.backend = Backend::cuda;
  MultiTracker from_host(options);
  MultiTracker from_device(options);
  const cv::Mat world = texture({1290, 730}, 3);
  for (int index = 0; index < 3; ++index) {
    std::deque<DeviceImage> copies;
    std::vector<Frame> on_host;
    std::vector<Frame> on_device;
    for (int source = 0; source < kSources; ++source) {
      const cv::Mat image = world({2 * index + source, index, 1280, 720});
      on_host.emplace_back(image);
      on_device.push_back(copies.emplace_back(image.clone()).frame(PixelFormat::bgr8));
      // The last source's windows add up to more than its frame.
      std::vector<cv::Rect2f> boxes(source == kSources - 1 ? 60 : 20);
      for (int i = 0; i < std::ssize(boxes); ++i)
        boxes[i] = cv::Rect(i * 67 % 1250 - 9, i * 151 % 700, 60, 70);
      if (index > 0) continue;
      from_host.add_many(on_host.back(), boxes, source);
      from_device.add_many(on_device.back(), boxes, source);
    }
    const std::vector<Result>& expected = from_device.update(on_device);
    const std::vector<Result>& results = from_host.update(on_host);
    ASSERT_EQ(expected.size(), 20 * (kSources - 1) + 60);
    for (std::size_t i = 0; i < expected.size(); ++i)
      ASSERT_TRUE(same(results.at(i), expected[i])) << i;
  }
}

TEST(LargeBatch, GivesEveryTargetItsOwnResult) {
  KCF_NEEDS_BACKEND(Backend::cuda);
  const cv::Mat world = texture({643, 482}, 3);
  const auto box = [](int i) {
    return cv::Rect2f(cv::Rect(20 + i * 7 % 540, 20 + i % 380, 48, 40));
  };
  for (const Backend backend : {Backend::cuda, Backend::cufft}) {
    Options options;
    options.backend = backend;
    MultiTracker many(options);
    for (int i = 0; i < 2001; ++i) many.add(world(cv::Rect(3, 2, 640, 480)), box(i));
    const std::vector<Result>& results = many.update(world(cv::Rect(0, 0, 640, 480)));
    ASSERT_EQ(results.size(), 2001);
    for (const Result& result : results) {
      ASSERT_TRUE(near(result.box, box(static_cast<int>(result.id)) + cv::Point2f(3, 2), 1.5F));
    }
  }
}

}  // namespace
}  // namespace kcf::test
