// The four vision operators, on a white square that moves across a dark frame.

#include <iostream>
#include <kcf/kcf.hpp>
#include <opencv2/core.hpp>

namespace {

cv::Mat frame_with(const cv::Rect& square) {
  cv::Mat frame(96, 128, CV_8UC1, cv::Scalar(0));
  frame(square) = 255;
  return frame;
}

int sum_in(const cv::Mat& image, const cv::Rect& box) {
  cv::Mat1i sums(image.rows + 1, image.cols + 1);
  kcf::integral(image, sums);
  return sums(box.br()) - sums(box.y, box.br().x) - sums(box.br().y, box.x) + sums(box.tl());
}

// A model need not come from a file. This one tree asks whether 8x8 cells are nearly white.
std::vector<kcf::Detection> find_squares(const cv::Mat& image) {
  const kcf::CascadeModel::Node is_light{7, cv::Rect(0, 0, 8, 8), 8 * 8 * 250};
  const kcf::CascadeModel::Tree tree{{is_light, is_light, is_light}, {-1, -1, -1, 1}, 0};
  const kcf::CascadeModel model{cv::Size(32, 32), {{0, {tree}}}};

  kcf::CascadeOptions options;
  options.min_scale = options.max_scale = 1;
  options.scales = 1;
  kcf::SoftCascade cascade(model, options);
  return cascade.detect(image);
}

cv::Vec2f motion_at(const cv::Mat& first, const cv::Mat& second, cv::Point point) {
  kcf::BroxFlow brox;
  const cv::Mat2f flow = brox.compute(first, second);
  return flow(point);
}

// Any rows of numbers are descriptors: here, the rows of the images themselves.
std::vector<cv::DMatch> match_rows(const cv::Mat& query, const cv::Mat& train) {
  kcf::Matcher matcher(kcf::Norm::l1);
  kcf::MatchFilter filter;
  filter.cross_check = true;
  return matcher.match(query, train, filter);
}

}  // namespace

int main() {
  const cv::Rect square(40, 24, 32, 32);
  const cv::Mat first = frame_with(square);
  const cv::Mat second = frame_with(square + cv::Point(0, 3));

  const int sum = sum_in(first, square);
  const cv::Rect found = find_squares(first).at(0).box;
  const cv::Vec2f motion = motion_at(first, second, square.tl());
  const cv::DMatch top_edge = match_rows(first, second).at(1);
  std::cout << "sum " << sum << ", found at " << found << ", moved by " << motion << ", row "
            << top_edge.queryIdx << " is now row " << top_edge.trainIdx << "\n";

  const bool right = sum == 255 * square.area() && found == square &&
                     cv::norm(motion - cv::Vec2f(0, 3)) < 0.1 && top_edge.trainIdx == 27;
  return right ? 0 : 1;
}
