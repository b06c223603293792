#include "io/draw.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "core/text.hpp"
#include "io/image.hpp"
#include "io/numbers.hpp"
#include "io/result_format.hpp"

namespace kcf::io {
namespace {

// OpenCV draws between pixels in fixed point, with a pixel's centre at a whole number.
constexpr int kFractionBits = 4;

cv::Point to_fixed_point(cv::Point2d point) {
  const auto convert = [](double v) {
    return cvRound(std::clamp(v - 0.5, -1e5, 1e5) * (1 << kFractionBits));
  };
  return {convert(point.x), convert(point.y)};
}

}  // namespace

cv::Scalar colour_of(TargetId id) {
  static const std::array<cv::Scalar, 6> kColours{{{140, 255, 90},
                                                   {255, 210, 70},
                                                   {60, 220, 255},
                                                   {255, 140, 240},
                                                   {255, 255, 255},
                                                   {70, 165, 255}}};
  return kColours[id % kColours.size()];
}

void draw_box(cv::Mat& canvas, const Result& result, const cv::Scalar& colour, int thickness) {
  std::vector<cv::Point> outline;
  for (const cv::Point2d& corner : corners(result)) outline.push_back(to_fixed_point(corner));
  cv::polylines(canvas, outline, true, colour, thickness, cv::LINE_AA, kFractionBits);
}

void draw_tag(cv::Mat& canvas, const std::string& words, cv::Point2d corner,
              const cv::Scalar& colour) {
  constexpr double kScale = 0.45;
  constexpr int kMargin = 4;
  const cv::Size size = cv::getTextSize(words, cv::FONT_HERSHEY_SIMPLEX, kScale, 1, nullptr) +
                        cv::Size(2 * kMargin, 2 * kMargin);
  const cv::Point origin(
      cvRound(std::max(0.0, std::min<double>(corner.x - 1, canvas.cols - size.width))),
      cvRound(std::max(0.0, std::min<double>(corner.y, canvas.rows) - size.height)));
  cv::rectangle(canvas, cv::Rect(origin, size), colour, cv::FILLED);
  cv::putText(canvas, words, origin + cv::Point(kMargin, size.height - kMargin - 1),
              cv::FONT_HERSHEY_SIMPLEX, kScale, {30, 20, 20}, 1, cv::LINE_AA);
}

cv::Mat annotated(const cv::Mat& frame, const std::vector<Result>& results) {
  cv::Mat canvas = converted(frame, CV_8UC3).clone();
  for (const Result& result : results) {
    const bool lost = result.status == Status::lost;
    const cv::Scalar colour = lost ? cv::Scalar(80, 80, 255) : colour_of(result.id);
    draw_box(canvas, result, colour, lost ? 1 : 2);
    draw_tag(canvas, text("#", result.id, " ", lost ? "lost" : fixed(result.confidence, 2)),
             corners(result)[0], colour);
  }
  return canvas;
}

std::vector<cv::Mat> heat_maps(const std::vector<cv::Mat>& maps) {
  double highest = std::numeric_limits<float>::min();
  for (const cv::Mat& map : maps) {
    double peak = 0;
    cv::minMaxLoc(map, nullptr, &peak);
    highest = std::max(highest, peak);
  }
  std::vector<cv::Mat> coloured;
  for (const cv::Mat& map : maps) {
    cv::Mat levels;
    map.convertTo(levels, CV_8U, 255 / highest);
    cv::applyColorMap(levels, coloured.emplace_back(), cv::COLORMAP_INFERNO);
  }
  return coloured;
}

cv::Mat mosaic(const std::vector<cv::Mat>& tiles, int columns, int tile_width) {
  constexpr int kGap = 4;
  const auto count = static_cast<int>(tiles.size());
  const int height = tile_width * tiles.at(0).rows / tiles[0].cols;
  const cv::Size tile(tile_width, std::clamp(height, 1, 2 * tile_width));
  const cv::Size step = tile + cv::Size(kGap, kGap);
  cv::Mat canvas(kGap + (count + columns - 1) / columns * step.height,
                 kGap + std::min(columns, count) * step.width, CV_8UC3, cv::Scalar::all(32));
  for (int i = 0; i < count; ++i) {
    const cv::Point origin(kGap + i % columns * step.width, kGap + i / columns * step.height);
    cv::resize(tiles[i], canvas(cv::Rect(origin, tile)), tile, 0, 0, cv::INTER_NEAREST);
  }
  return canvas;
}

}  // namespace kcf::io
