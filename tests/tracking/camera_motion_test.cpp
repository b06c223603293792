#include "track/camera_motion.hpp"

#include <gtest/gtest.h>

#include "sampling/sampler.hpp"
#include "support/scene.hpp"

namespace kcf::test {
namespace {

class Camera : public testing::Test {
 protected:
  /// The world's middle after `motion`.
  cv::Mat view(const Similarity& motion = {}) const {
    const cv::Matx23f warp(1 + motion.zoom, -motion.roll, motion.shift.x, motion.roll,
                           1 + motion.zoom, motion.shift.y);
    cv::Mat moved;
    cv::warpAffine(world_, moved, warp, world_.size(), cv::INTER_LINEAR, cv::BORDER_REFLECT);
    return moved;
  }

  void show(const cv::Mat& image) {
    const Patch patch = camera_.look(0, image.size());
    std::vector<Pixel> pixels(patch.grid.pixels());
    const SampleJob job{patch, pixels.data()};
    sample_on_cpu(view_of(image), job.patch.place, job.patch.grid, job.pixels);
    camera_.estimate(pixels.data());
  }

  float worst_error(const Similarity& truth) const {
    float worst = 0;
    for (const Vec2 point : {Vec2{100, 80}, Vec2{540, 400}, Vec2{540, 80}}) {
      worst = std::max(worst, length_of(camera_.motion().at(point) - truth.at(point)));
    }
    return worst;
  }

  const cv::Mat world_ = texture({640, 480}, 3, 24);
  CameraMotion camera_;
};

TEST_F(Camera, FindsAShiftAJerkAZoomAndARoll) {
  for (const Similarity& motion :
       {Similarity{0, 0, {3, -2}}, Similarity{0, 0, {-80, 30}},
        Similarity{0.04F, 0, {-12.8F, -9.6F}}, Similarity{0, 0.02F, {4.8F, -6.4F}}}) {
    camera_.reset();
    show(view());
    show(view(motion));
    EXPECT_LT(worst_error(motion), 1) << motion.shift.x;
    EXPECT_FALSE(camera_.saw_a_cut());
  }
}

TEST_F(Camera, IsStillWhileALargeObjectMoves) {
  const cv::Mat object = texture({240, 360}, 9, 24);
  for (const int x : {100, 104, 108}) {
    cv::Mat image = view();
    object.copyTo(image(cv::Rect({x, 60}, object.size())));
    show(image);
    EXPECT_LT(worst_error({}), 0.3F);
  }
}

TEST_F(Camera, TellsACutFromAFlash) {
  show(view());
  show(cv::Mat(world_.size(), CV_8UC3, cv::Scalar::all(250)));
  show(view() / 2);
  EXPECT_FALSE(camera_.saw_a_cut());
  show(texture(world_.size(), 8, 24));
  EXPECT_TRUE(camera_.saw_a_cut());
  EXPECT_EQ(worst_error({}), 0);
}

}  // namespace
}  // namespace kcf::test
