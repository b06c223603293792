#include "pipeline/eval/failures.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "datasets/score.hpp"
#include "media/draw.hpp"
#include "media/images/image.hpp"

namespace kcf {

std::vector<std::size_t> find_failures(const std::vector<Label>& labels,
                                       const std::vector<Label>& boxes) {
  std::vector<std::size_t> failures;
  bool on_target = true;
  for (std::size_t i = 1; i < labels.size(); ++i) {
    if (!labels[i]) continue;
    const double shared = io::overlap(labels[i], boxes[i]);
    if (on_target && shared < io::ConfidenceScore::kBadOverlap) {
      failures.push_back(i);
      on_target = false;
    }
    on_target = on_target || shared > io::ConfidenceScore::kGoodOverlap;
  }
  return failures;
}

cv::Mat failure_thumbnail(const cv::Mat& frame, const cv::Rect2d& label, const Label& box,
                          const cv::Scalar& colour) {
  const cv::Size size(240, 160);
  const cv::Rect2d whole(0, 0, frame.cols, frame.rows);
  cv::Rect2d both = (label & whole) | (box.value_or(label) & whole);
  if (both.empty()) both = whole;

  // Leave a margin round both boxes, but show nothing beyond the frame that need not be shown.
  const auto fit = [&](const cv::Rect2d& area) {
    return std::min(size.width / area.width, size.height / area.height);
  };
  const double scale = std::min(std::max(fit(both) / 1.6, fit(whole)), 2.0);
  const auto place = [&](double centre, int frame_side, int side) {
    const double spare = frame_side * scale - side;
    return spare < 0 ? spare / 2 : std::clamp(centre * scale - side / 2.0, 0.0, spare);
  };
  const cv::Point2d origin(place(both.x + both.width / 2, frame.cols, size.width),
                           place(both.y + both.height / 2, frame.rows, size.height));
  cv::Mat thumbnail;
  cv::warpAffine(io::converted(frame, CV_8UC3), thumbnail,
                 cv::Matx23d(scale, 0, -origin.x, 0, scale, -origin.y), size);

  const auto draw = [&](const cv::Rect2d& area, const cv::Scalar& line) {
    io::draw_box(thumbnail, {.box = cv::Rect2d(area.tl() * scale - origin, area.size() * scale)},
                 line);
  };
  draw(label, cv::Scalar::all(255));
  if (box) draw(*box, colour);
  return thumbnail;
}

}  // namespace kcf
