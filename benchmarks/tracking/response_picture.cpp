// Draws each preset's search window and response on the rendered scene, for
// docs/method/algorithm.md.
//
//   response_picture PICTURE

#include <cstdio>
#include <exception>
#include <opencv2/imgproc.hpp>

#include "datasets/balloon_scene.hpp"
#include "kcf/tracker.hpp"
#include "media/images/image.hpp"

namespace {

cv::Mat panel(const cv::Mat& image, const char* caption) {
  cv::Mat large;
  cv::resize(image, large, {240, 240}, 0, 0, cv::INTER_NEAREST);
  cv::putText(large, caption, {8, 20}, cv::FONT_HERSHEY_SIMPLEX, 0.55, cv::Scalar::all(255), 1,
              cv::LINE_AA);
  return large;
}

cv::Mat column(const kcf::io::BalloonScene& scene, kcf::Preset preset) {
  kcf::Tracker tracker{kcf::Options(preset)};
  cv::Mat frame;
  for (int index = 100; index < 120; ++index) {
    scene.render(index, frame);
    if (index == 100) tracker.init(frame, kcf::io::BalloonScene::box(index));
    tracker.update(frame);
  }
  scene.render(123, frame);
  const kcf::Inspection seen = tracker.inspect(frame);
  const std::size_t middle = seen.patches.size() / 2;
  cv::Mat heat;
  seen.responses[middle].convertTo(heat, CV_8U, 230, 25);
  cv::applyColorMap(heat, heat, cv::COLORMAP_INFERNO);
  cv::Mat both;
  cv::vconcat(panel(seen.patches[middle], kcf::to_string(preset)), panel(heat, "response"), both);
  return both;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: response_picture PICTURE");
  const kcf::io::BalloonScene scene;
  cv::Mat picture;
  cv::hconcat(std::vector{column(scene, kcf::Preset::classic), column(scene, kcf::Preset::standard),
                          column(scene, kcf::Preset::accurate)},
              picture);
  kcf::io::write_image(argv[1], picture);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "response_picture: %s\n", error.what());
  return 1;
}
