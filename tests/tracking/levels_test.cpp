// 16-bit frames, whatever part of their range they use.

#include <hwy/targets.h>

#include "engine/cpu/stages.hpp"
#include "engine/engine.hpp"
#include "support/device_image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

cv::Mat deepened(const cv::Mat& bgr, double gain, double offset) {
  cv::Mat image;
  cv::cvtColor(bgr, image, cv::COLOR_BGR2GRAY);
  image.convertTo(image, CV_16U, gain, offset);
  return image;
}

/// With hot and dead pixels, and a dead row and column.
cv::Mat blemished(cv::Mat1w image) {
  cv::RNG random(3);
  for (int i = 0; i < 200; ++i) {
    image(random.uniform(0, image.rows), random.uniform(0, image.cols)) = i % 2 * 0xFFFF;
  }
  image.row(7).setTo(0);
  image.col(9).setTo(0);
  return image;
}

using SixteenBits = EveryTracker;
KCF_INSTANTIATE_ENGINES(SixteenBits);

TEST_P(SixteenBits, AreNotFlattenedByPaddingOrAFlame) {
  const auto frame = [&](float move) {
    cv::Mat image = deepened(scene.shifted(move, 0), 1, 30000);
    image.rowRange(0, 20).setTo(0);
    image({260, 190, 60, 50}).setTo(55000);
    return image;
  };
  Tracker tracker(options());
  tracker.init(frame(0), scene.box());
  const Result result = tracker.update(frame(5));
  EXPECT_TRUE(near(result.box, scene.box() + cv::Point2f(5, 0), 2));
  EXPECT_GT(result.confidence, 0.5F);
}

TEST_P(SixteenBits, AreTrackedInAnyRange) {
  struct Range {
    double gain;
    double offset;
    double drift;  ///< In each frame.
  };
  for (const Range range : {Range{1, 0, 0}, Range{16, 0, 0}, Range{0.4, 29000, 0},
                            Range{2, 8000, 900}, Range{1, 65280, 0}}) {
    Tracker tracker(options());
    tracker.init(blemished(deepened(scene.frame(), range.gain, range.offset)), scene.box());
    for (int i = 1; i <= 8; ++i) {
      const cv::Rect2f truth = scene.box() + cv::Point2f(4.0F * i, -2.0F * i);
      const Result result = tracker.update(
          blemished(deepened(scene.frame(truth), range.gain, range.offset + range.drift * i)));
      ASSERT_GT(overlap(result.box, truth), 0.8F) << range.gain << " from " << range.offset;
      ASSERT_EQ(result.status, Status::tracking);
    }
  }
}

TEST_P(SixteenBits, ShowASmallTargetOnAFlatNoisyBackground) {
  for (const int contrast : {-6000, -150, 150, 20000}) {
    Tracker tracker(options());
    cv::RNG random(1);
    cv::Mat1w frame(240, 320);
    for (int i = 0; i <= 10; ++i) {
      const cv::Rect truth(100 + 3 * i, 100 + 2 * i, 14, 14);
      random.fill(frame, cv::RNG::NORMAL, 30000, 15);
      frame(truth) += contrast;
      if (i == 0) {
        tracker.init(frame, truth);
      } else {
        ASSERT_GT(overlap(tracker.update(frame).box, cv::Rect2f(truth)), 0.7F) << contrast;
      }
    }
  }
}

TEST_P(SixteenBits, GiveTheSameFromTheDeviceAsFromTheHost) {
  if (backend() == Backend::cpu) GTEST_SKIP() << "it takes no device frames";
  MultiTracker from_host(options());
  MultiTracker from_device(options());
  for (int i = 0; i <= 4; ++i) {
    const cv::Mat image = blemished(deepened(scene.shifted(3.0F * i, 0), 3, 9000 + 500 * i));
    const DeviceImage copy(image);
    // One target gets a window of a host frame, and twenty an upload.
    for (int k = 0; k < (i == 0 ? 1 : i == 2 ? 20 : 0); ++k) {
      from_host.add(image, scene.box());
      from_device.add(copy.frame(PixelFormat::gray16), scene.box());
    }
    EXPECT_TRUE(same(from_device.update(copy.frame(PixelFormat::gray16)).back(),
                     from_host.update(image).back()));
  }
}

TEST_P(SixteenBits, AreSampledAtTheirOwnLevelsInEachFrameOfAList) {
  const std::unique_ptr<Engine> engine = make_engine(options());
  const std::vector<cv::Mat> images{deepened(scene.frame(), 2, 500),
                                    deepened(scene.frame(), 2, 40000)};
  std::vector<Frame> frames(images.begin(), images.end());
  std::vector<DeviceImage> copies;
  for (std::size_t i = 0; backend() != Backend::cpu && i < images.size(); ++i) {
    frames.push_back(copies.emplace_back(images[i]).frame(PixelFormat::gray16));
  }
  engine->use_frames(frames, nullptr);
  const Grid grid{8, 8};
  std::vector<cv::Mat> patches;
  for (int i = 0; i < std::ssize(frames); ++i) {
    cv::Mat& patch = patches.emplace_back(size_of(grid), CV_8UC4);
    const SampleJob job{{i, {{160, 120}, {1, 0}, {0, 1}}, grid}, patch.ptr<Pixel>()};
    engine->sample({&job, 1});
    engine->wait();
    EXPECT_EQ(cv::norm(patch, patches[0], cv::NORM_INF), 0) << "frame " << i;
  }
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(patches[0], mean, deviation);
  EXPECT_GT(deviation[0], 25);
}

TEST(Levels, GiveThePatchOfTheLevelledFrameOnEveryInstructionSet) {
  const cv::Mat1w deep = blemished(deepened(Scene().frame(), 3, 21000));
  const ImageView image = view_of(Frame(deep));
  cv::Mat1b grey(deep.size());
  std::transform(deep.begin(), deep.end(), grey.begin(), [&](int value) {
    return static_cast<uchar>(clamped((value - image.levels.black) * image.levels.gain, 0, 255));
  });
  const Grid grid{16, 12};
  cv::Mat patch(size_of(grid), CV_8UC4);
  cv::Mat expected = patch.clone();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const float turn : {0.0F, 0.4F}) {
      const Placement at{{290.3F, 220.6F}, rotated({1.7F, 0}, turn), rotated({0, 1.2F}, turn)};
      sample_on_cpu(image, at, grid, patch.ptr<Pixel>());
      sample_on_cpu(view_of(Frame(grey)), at, grid, expected.ptr<Pixel>());
      EXPECT_EQ(cv::norm(patch, expected, cv::NORM_INF), 0) << hwy::TargetName(target);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Levels, AreThoseOfTheHighByteForAFrameThatFillsItsBits) {
  cv::Mat1w frame = cv::Mat1w::zeros(2, 1);
  frame(1) = 0xFFFF;
  const Levels levels = view_of(Frame(frame)).levels;
  EXPECT_EQ(levels.black, 0);
  EXPECT_EQ(levels.gain, 1.0F / 256);
}

}  // namespace
}  // namespace kcf::test
