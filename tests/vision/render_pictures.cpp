// render_pictures FOLDER MODEL draws the pictures of the vision operators' pages in docs/images.
// MODEL is OpenCV's pedestrian cascade.

#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "datasets/balloon_scene.hpp"
#include "datasets/flow_file.hpp"
#include "datasets/tables/cells.hpp"
#include "kcf/kcf.hpp"
#include "media/draw.hpp"
#include "media/images/image.hpp"

namespace kcf::io {
namespace {

cv::Mat side_by_side(const std::vector<cv::Mat>& tiles) {
  return mosaic(tiles, static_cast<int>(tiles.size()), 960 / static_cast<int>(tiles.size()));
}

// The part of the scene around the balloon.
cv::Mat close_up(const BalloonScene& scene, int index) {
  cv::Mat frame;
  scene.render(index, frame);
  return frame(cv::Rect(640, 130, 560, 420)).clone();
}

// The image, its sums, and means over boxes that grow from left to right.
cv::Mat integral_picture(const cv::Mat& image) {
  const cv::Mat grey = converted(image, CV_8UC1);
  cv::Mat1i sums(grey.size() + cv::Size(1, 1));
  kcf::integral(grey, sums);
  cv::Mat1b means(grey.size());
  means.forEach([&](uchar& mean, const int* at) {
    const int reach = at[1] / 24;
    const cv::Rect box = cv::Rect(at[1] - reach, at[0] - reach, 2 * reach + 1, 2 * reach + 1) &
                         cv::Rect({}, grey.size());
    mean = (sums(box.br()) - sums(box.y, box.br().x) - sums(box.br().y, box.x) + sums(box.tl())) /
           box.area();
  });
  return side_by_side(
      {converted(grey, CV_8UC3), heat_maps({cv::Mat1f(sums)})[0], converted(means, CV_8UC3)});
}

void paint_walker(cv::Mat& canvas, cv::Point2d head, double height, double stride,
                  const cv::Scalar& coat) {
  const auto limb = [&](cv::Point2d from, cv::Point2d to, double width, const cv::Scalar& colour) {
    cv::line(canvas, head + from * height, head + to * height, colour, cvRound(width * height),
             cv::LINE_AA);
  };
  const cv::Scalar skin(110, 135, 190);
  for (const double side : {-1, 1}) {
    limb({0.04 * side, 0.5}, {stride * side, 0.96}, 0.075, {52, 38, 30});
    limb({0.1 * side, 0.2}, {0.135 * side, 0.48}, 0.055, coat * 0.8);
    limb({0.135 * side, 0.5}, {0.135 * side, 0.52}, 0.04, skin);
  }
  limb({0, 0.23}, {0, 0.46}, 0.2, coat);
  limb({0, 0.045}, {0, 0.06}, 0.1, {30, 30, 40});
  limb({0, 0.075}, {0, 0.095}, 0.085, skin);
}

cv::Mat cascade_picture(const BalloonScene& scene, const CascadeModel& model) {
  cv::Mat frame;
  scene.render(0, frame);
  cv::Mat canvas = frame(cv::Rect(0, 60, 960, 420)).clone();
  canvas.rowRange(250, 420) = cv::Scalar(150, 160, 168);
  paint_walker(canvas, {130, 170}, 130, 0.1, {60, 50, 130});
  paint_walker(canvas, {300, 140}, 230, 0.06, {90, 60, 40});
  paint_walker(canvas, {470, 190}, 90, 0.11, {50, 70, 50});
  paint_walker(canvas, {690, 160}, 170, 0.12, {45, 45, 50});
  paint_walker(canvas, {850, 180}, 110, 0.05, {100, 50, 70});
  for (const auto& [box, score] : SoftCascade(model).detect(canvas)) {
    draw_box(canvas, {.box = box}, colour_of(0));
    draw_tag(canvas, fixed(score, 0), box.tl(), colour_of(0));
  }
  return canvas;
}

cv::Mat flow_picture(const cv::Mat& first, const cv::Mat& later) {
  // The camera zooms in a little while the balloon moves.
  cv::Mat second;
  cv::warpAffine(later, second, cv::getRotationMatrix2D({280, 210}, 0, 1.02), later.size());
  return side_by_side({first, second, flow_colours(BroxFlow().compute(first, second))});
}

cv::Mat matcher_picture(const cv::Mat& first, const cv::Mat& later) {
  cv::Mat second;
  cv::warpAffine(later, second, cv::getRotationMatrix2D({280, 210}, 20, 1.1), later.size(),
                 cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  std::vector<cv::KeyPoint> from, to;
  cv::Mat query, train, picture;
  cv::ORB::create(100)->detectAndCompute(first, cv::noArray(), from, query);
  cv::ORB::create(100)->detectAndCompute(second, cv::noArray(), to, train);
  const auto matches =
      Matcher(Norm::hamming).match(query, train, {.ratio = 0.7F, .cross_check = true});
  cv::drawMatches(first, from, second, to, matches, picture, cv::Scalar::all(-1), {}, {},
                  cv::DrawMatchesFlags::NOT_DRAW_SINGLE_POINTS);
  return side_by_side({picture});
}

}  // namespace
}  // namespace kcf::io

int main(int argc, char** argv) {
  using namespace kcf::io;
  if (argc != 3) return 2;
  const std::filesystem::path folder = argv[1];
  const BalloonScene scene;
  const cv::Mat first = close_up(scene, 190);
  write_image(folder / "integral.jpg", integral_picture(first));
  write_image(folder / "soft-cascade.jpg",
              cascade_picture(scene, kcf::CascadeModel::load(argv[2])));
  write_image(folder / "optical-flow.jpg", flow_picture(first, close_up(scene, 191)));
  write_image(folder / "matcher.jpg", matcher_picture(first, close_up(scene, 200)));
}
