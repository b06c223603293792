// The box stays where it belongs, however long a camera runs.

#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

cv::Mat noisy(const cv::Mat& frame, cv::RNG& random) {
  cv::Mat noise(frame.size(), CV_16SC3);
  random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(4));
  cv::Mat sum;
  cv::add(frame, noise, sum, cv::noArray(), CV_8U);
  return sum;
}

using Drift = EveryTracker;
KCF_INSTANTIATE_ENGINES(Drift);

TEST_P(Drift, ABoxThatCameToRestIsHeldThroughNoise) {
  scene = Scene({160, 144}, {60, 50, 40, 48});
  // It no longer looks as it was given, so only stillness can hold it.
  cv::Mat frame;
  cv::addWeighted(scene.frame(), 0.5, texture({160, 144}, 5), 0.6, 0, frame);
  cv::RNG random(2);
  Tracker tracker = started();
  Result last;
  int moves = 0;
  for (int i = 0; i < 120; ++i) {
    const Result result = tracker.update(noisy(frame, random));
    if (i >= 60 && result.box != last.box) ++moves;
    last = result;
  }
  EXPECT_LT(moves, 10);
  EXPECT_GT(overlap(last.box, scene.box()), 0.85F);
}

TEST_P(Drift, ASlowTargetIsFollowedThroughNoise) {
  scene = Scene({160, 144}, {60, 50, 40, 48});
  cv::RNG random(2);
  Tracker tracker = started();
  for (int i = 1; i <= 80; ++i) {
    const cv::Rect2f truth = scene.box() + cv::Point2f(0.04F * i, 0);
    const Result result = tracker.update(noisy(scene.frame(truth), random));
    ASSERT_NEAR(centre_of(result.box).x, centre_of(truth).x, 1) << "frame " << i;
  }
}

TEST_P(Drift, AClipPlayedBackAndForthEndsWhereItBegan) {
  constexpr int kSteps = 8;
  std::vector<cv::Mat> frames;
  for (int i = 0; i <= kSteps; ++i) frames.push_back(scene.shifted(4.0F * i, 2.0F * i));
  // Learning fast, it drifts in a few rounds as far as it otherwise would in many.
  Options settings = options();
  settings.learning_rate = 0.3F;
  Tracker tracker = started(settings);
  Result result;
  for (int i = 1; i <= 12 * 2 * kSteps; ++i) {
    result = tracker.update(frames[kSteps - std::abs(i % (2 * kSteps) - kSteps)]);
  }
  EXPECT_LT(cv::norm(centre_of(result.box) - centre_of(scene.box())), 0.8);
  EXPECT_GT(overlap(result.box, scene.box()), 0.93F);
}

}  // namespace
}  // namespace kcf::test
