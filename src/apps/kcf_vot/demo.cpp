#include <opencv2/imgproc.hpp>
#include <vector>

#include "apps/kcf_vot/modes.hpp"
#include "apps/kcf_vot/summary.hpp"
#include "core/overlap.hpp"
#include "core/text.hpp"
#include "datasets/balloon_scene.hpp"
#include "media/draw.hpp"
#include "media/images/image.hpp"

namespace kcf::apps {
namespace {

using io::BalloonScene;

// A multiple exposure: the balloon in a few frames with the tracker's boxes, along its path.
cv::Mat draw_flight(const BalloonScene& scene, const std::vector<Result>& results) {
  constexpr int kExposures = 6;
  constexpr int kFractionBits = 4;
  const cv::Scalar colour = io::colour_of(0);
  cv::Mat picture;
  scene.render(0, picture);
  for (std::size_t i = 0; i < results.size(); i += 3) {
    const cv::Point2f centre = centre_of(results[i].box);
    cv::circle(picture, centre * (1 << kFractionBits), 28, colour, cv::FILLED, cv::LINE_AA,
               kFractionBits);
  }
  for (int exposure = 0; exposure < kExposures; ++exposure) {
    const int index = exposure * (BalloonScene::kFrames - 1) / (kExposures - 1);
    const Result& result = results[index];
    scene.paint_target(index, picture);
    io::draw_box(picture, result, colour);
    io::draw_tag(picture, index == 0 ? "start" : text("frame ", index), io::corners(result)[0],
                 colour);
  }
  return picture;
}

}  // namespace

void run_demo(const Settings& settings) {
  const BalloonScene scene;
  const std::vector targets{io::target_from({cv::Rect2d(BalloonScene::box(0))}, "the scene")};
  Session session(settings.options);
  Summary summary;
  std::vector<Result> results;
  cv::Mat frame;
  for (int index = 0; index < BalloonScene::kFrames; ++index) {
    scene.render(index, frame);
    session.advance(frame, index, targets);
    results.push_back(session.results()[0]);
    summary.compare(cv::Rect2d(BalloonScene::box(index)), &results.back());
  }
  io::write_image(settings.demo_picture, draw_flight(scene, results));
  print(text("Followed a balloon through ", BalloonScene::kFrames, " rendered frames of ",
             frame.cols, "x", frame.rows, ". The picture is ", settings.demo_picture.string(), "\n",
             summary.line(session.timing())));
}

}  // namespace kcf::apps
