#include "datasets/balloon_scene.hpp"
#include "datasets/score.hpp"
#include "kcf/compat.hpp"
#include "kcf/cv_tracker.hpp"
#include "support/environment.hpp"

namespace kcf {
namespace {

class Adapters : public testing::Test {
 protected:
  static constexpr int kLast = 15;

  const cv::Mat& frame(int index) {
    scene_.render(index, frame_);
    return frame_;
  }
  static cv::Rect truth(int index) { return io::BalloonScene::box(index); }
  static double overlap(const cv::Rect2d& box, int index) {
    return io::overlap(box, cv::Rect2d(truth(index)));
  }

 private:
  io::BalloonScene scene_;
  cv::Mat frame_;
};

TEST_F(Adapters, KcfTrackerFollowsAndCanBeMoved) {
  KCF_Tracker tracker;
  EXPECT_THROW(tracker.track(frame(0)), InvalidArgument);
  tracker.init(frame(0), truth(0), 96, 128);
  EXPECT_EQ(tracker.getBBox().get_rect(), truth(0));
  for (int i = 1; i <= kLast; ++i) tracker.track(frame(i));
  EXPECT_GT(overlap(tracker.getBBox().get_rect(), kLast), 0.8);
  EXPECT_GT(tracker.getFilterResponse(), 0.3);

  const auto centred_on = [](const cv::Rect2d& box) {
    return BBox_c{box.x + box.width / 2, box.y + box.height / 2, box.width, box.height, 0};
  };
  const double width = tracker.getBBox().w;
  tracker.updateTrackerPosition(centred_on(truth(0)));
  EXPECT_EQ(tracker.getBBox().w, width);
  tracker.track(frame(0));
  EXPECT_GT(overlap(tracker.getBBox().get_rect(), 0), 0.7);

  tracker.setTrackerPose(centred_on(truth(200)), frame(200));
  tracker.track(frame(201));
  EXPECT_GT(overlap(tracker.getBBox().get_rect(), 201), 0.8);
}

TEST_F(Adapters, CvTrackerFollowsAndReportsALoss) {
  Options options;
  options.lost_threshold = 0.3F;
  const cv::Ptr<cv::Tracker> tracker = CvTracker::create(options);
  tracker->init(frame(0), truth(0));
  cv::Rect box;
  for (int i = 1; i <= kLast; ++i) EXPECT_TRUE(tracker->update(frame(i), box));
  EXPECT_GT(overlap(box, kLast), 0.8);

  const cv::Mat black = cv::Mat::zeros(frame(0).size(), CV_8UC3);
  for (int i = 0; i < 5; ++i) tracker->update(black, box);
  EXPECT_FALSE(tracker->update(black, box));
}

}  // namespace
}  // namespace kcf
