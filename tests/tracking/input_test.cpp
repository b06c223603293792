// Unusual and wrong frames, boxes and calls.

#include <limits>

#include "support/fenced_image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using Input = EveryTracker;
KCF_INSTANTIATE_BACKENDS(Input);

TEST_P(Input, TakesABoxWithHalfAPixelInside) {
  Tracker tracker(options());
  for (const FencedImage::Fence fence : kFences) {
    const FencedImage frame(texture({640, 480}, 1), fence);
    for (const float x : {-122.5F, 200.0F, 639.5F}) {
      for (const float y : {-111.5F, 200.0F, 479.5F}) {
        tracker.init(frame.pixels(), {x, y, 123, 112});
        for (int i = 0; i < 2; ++i) EXPECT_TRUE(sane(tracker.update(frame.pixels())));
      }
    }
  }
}

TEST_P(Input, TakesExtremeBoxes) {
  const cv::Mat frame = texture({640, 480}, 1);
  Tracker tracker(options());
  for (const cv::Rect2f& box : std::vector<cv::Rect2f>{{70, 200, 500, 10},
                                                       {300, 200, 1, 1},
                                                       {300, 100, 1, 200},
                                                       {0, 0, 640, 480},
                                                       {-200, -200, 1100, 900}}) {
    tracker.init(frame, box);
    Result result;
    for (int i = 0; i < 3; ++i) result = tracker.update(frame);
    EXPECT_GT(overlap(result.box, box), 0.7F) << box << " became " << result.box;
    EXPECT_EQ(result.status, Status::tracking) << box;
  }
}

TEST_P(Input, HoldsAThinBoxOnABlackFrame) {
  const cv::Mat black = cv::Mat::zeros(480, 640, CV_8UC3);
  const cv::Rect2f box(70, 200, 500, 10);
  Tracker tracker(options());
  tracker.init(black, box);
  for (int i = 0; i < 3; ++i) {
    const Result result = tracker.update(black);
    EXPECT_TRUE(sane(result));
    EXPECT_TRUE(near(result.box, box, 0.25F));
  }
}

TEST_P(Input, TakesTinyFrames) {
  Tracker tracker(options());
  for (int side = 1; side <= 40; ++side) {
    const int frame_side = std::array{72, 1, 72, 2, 5, 72, 23}[side % 7];
    cv::Mat image = texture({frame_side, frame_side}, side);
    if (side % 3 == 0) cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);
    const FencedImage frame(image, kFences[side % 2]);
    tracker.init(frame.pixels(), cv::Rect(frame_side / 4, frame_side / 4, side, side));
    EXPECT_TRUE(sane(tracker.update(frame.pixels()))) << side << " in " << frame_side;
  }
}

TEST_P(Input, HasLittleConfidenceInBlackFrames) {
  const cv::Mat black = cv::Mat::zeros(240, 320, CV_8UC3);
  const Result dark = started().update(black);
  EXPECT_TRUE(sane(dark));
  EXPECT_LT(dark.confidence, 0.3F);
  EXPECT_EQ(dark.status, Status::lost);

  Tracker tracker(options());
  tracker.init(black, scene.box());
  for (int i = 0; i < 10; ++i) {
    const Result result = tracker.update(black);
    EXPECT_TRUE(near(result.box, scene.box(), 0.25F));
    EXPECT_LT(result.confidence, i < 5 ? 1 : 0.9F);
  }
  EXPECT_TRUE(sane(tracker.update(scene.frame())));
}

TEST_P(Input, GivesTheSameBoxesInEveryPixelFormat) {
  const auto track = [&](PixelFormat format, const auto& convert) {
    const auto view = [&](const cv::Mat& image) {
      // The formats that OpenCV uses need no setting.
      const Frame plain(image);
      if (plain.format() == format) return plain;
      return Frame::on_host(image.data, {320, 240}, image.step, format);
    };
    Tracker tracker(options());
    tracker.init(view(convert(scene.frame())), scene.box());
    return tracker.update(view(convert(scene.shifted(4, 3))));
  };
  const auto by = [](cv::ColorConversionCodes code, int depth = CV_8U) {
    return [=](cv::Mat image) {
      cv::cvtColor(image, image, code);
      image.convertTo(image, depth, depth == CV_8U ? 1 : 257);
      return image;
    };
  };
  const auto strided = [](const cv::Mat& image) {
    cv::Mat larger;
    cv::copyMakeBorder(image, larger, 3, 0, 5, 2, cv::BORDER_CONSTANT);
    return larger(cv::Rect({5, 3}, image.size()));
  };
  const Result bgr = started().update(scene.shifted(4, 3));
  EXPECT_TRUE(same(track(PixelFormat::bgr8, strided), bgr));
  EXPECT_TRUE(same(track(PixelFormat::rgb8, by(cv::COLOR_BGR2RGB)), bgr));
  EXPECT_TRUE(same(track(PixelFormat::bgra8, by(cv::COLOR_BGR2BGRA)), bgr));
  EXPECT_TRUE(same(track(PixelFormat::rgba8, by(cv::COLOR_BGR2RGBA)), bgr));
  EXPECT_TRUE(near(track(PixelFormat::nv12, to_nv12).box, bgr.box, 0.5F));
  const Result grey = track(PixelFormat::gray8, by(cv::COLOR_BGR2GRAY));
  EXPECT_TRUE(near(grey.box, bgr.box, 1.5F));
  EXPECT_TRUE(
      near(track(PixelFormat::gray16, by(cv::COLOR_BGR2GRAY, CV_16U)).box, grey.box, 0.25F));
}

TEST_P(Input, StaysAsItWasAfterAWrongCall) {
  Tracker tracker(options());
  EXPECT_THAT([&] { tracker.update(scene.frame()); }, throws_naming("init", "update"));
  EXPECT_THAT([&] { tracker.correct(scene.box()); }, throws_naming("init", "correct"));
  tracker.init(scene.frame(), scene.box());

  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<std::pair<cv::Rect2f, const char*>> boxes{{{5, 6, 0, 0}, "5,6,0,0"},
                                                              {{5, 6, -7, 8}, "5,6,-7,8"},
                                                              {{kNan, 6, 7, 8}, "nan,6,7,8"},
                                                              {{320, 6, 7, 8}, "320,6,7,8"},
                                                              {{5, 6, 1e30F, 8}, "5,6,1e+30,8"}};
  for (const auto& wrong : boxes) {
    EXPECT_THAT([&] { tracker.init(scene.frame(), wrong.first); },
                throws_naming(wrong.second, "x,y,w,h"));
    EXPECT_THAT([&] { tracker.correct(wrong.first); }, throws_naming(wrong.second, "x,y,w,h"));
  }
  EXPECT_THAT([&] { tracker.update(cv::Mat()); }, throws_naming("empty"));
  EXPECT_THAT([&] { tracker.update(cv::Mat(240, 320, CV_32FC3)); },
              throws_naming("CV_32FC3", "CV_8UC1", "CV_16UC1", "CV_8UC3", "CV_8UC4"));
  EXPECT_THAT([&] { tracker.update(texture({64, 48}, 0)); }, throws_naming("64x48", "320x240"));
  EXPECT_THAT([&] { tracker.update(cv::Mat(240, 320, CV_8UC1)); },
              throws_naming("1 channel", "3 channels"));
  EXPECT_TRUE(same(tracker.update(scene.shifted(3, 2)), started().update(scene.shifted(3, 2))));
}

TEST_P(Input, ForgetsEverythingAtASecondInit) {
  Tracker used(options());
  const Scene other({200, 150}, {20, 30, 70, 25}, 5);
  for (int start = 0; start < 2; ++start) {
    used.init(other.frame(), other.box());
    for (int i = 1; i <= 5; ++i) used.update(other.shifted(2.0F * i, 0));
  }
  used.init(scene.frame(), scene.box());
  Tracker fresh = started();
  for (int i = 1; i <= 3; ++i) {
    const Result result = used.update(scene.shifted(2.0F * i, 1));
    EXPECT_TRUE(same(result, fresh.update(scene.shifted(2.0F * i, 1))));
    EXPECT_EQ(result.id, 0);
  }
}

TEST(Tracker, RefusesADeviceFrameOnTheCpu) {
  const cv::Mat image = texture({64, 64}, 0);
  const Frame frame = Frame::on_device(image.data, image.size(), image.step, PixelFormat::bgr8);
  EXPECT_THAT(
      [&] {
        Tracker().init(frame, {8, 8, 16, 16});
      },
      throws_naming("device memory", "cuda"));
}

}  // namespace
}  // namespace kcf::test
