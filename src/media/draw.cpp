#include "media/draw.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "core/numbers.hpp"
#include "core/overlap.hpp"
#include "core/text.hpp"
#include "media/images/image.hpp"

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

std::vector<Mark> marks_of(const std::vector<Result>& results) {
  std::vector<Mark> marks;
  marks.reserve(results.size());
  for (const Result& result : results) marks.push_back({result});
  return marks;
}

std::vector<Mark> marks_of(const std::vector<mot::Track>& tracks, const ClassNames& names) {
  std::vector<Mark> marks;
  marks.reserve(tracks.size());
  for (const mot::Track& track : tracks) {
    marks.push_back({{track.id, track.box, track.angle, track.detection < 0 ? track.confidence : 1},
                     names.contains(track.class_id) ? names.at(track.class_id) : ""});
  }
  return marks;
}

std::array<cv::Point2d, 4> corners(const Result& result) {
  const cv::Rect2d box = result.box;
  const double turn = result.angle * std::numbers::pi / 180;
  const cv::Point2d centre = (box.tl() + box.br()) / 2;
  const cv::Point2d right = cv::Point2d(std::cos(turn), std::sin(turn)) * (box.width / 2);
  const cv::Point2d down = cv::Point2d(-std::sin(turn), std::cos(turn)) * (box.height / 2);
  return {centre - right - down, centre + right - down, centre + right + down,
          centre - right + down};
}

// Steps of the golden ratio keep the hues of nearby ids far apart. Red is left to lost targets.
cv::Scalar colour_of(TargetId id) {
  constexpr double kLeastHue = 30;
  constexpr double kHues = 290;
  constexpr double kGreen = 0.27;
  const double share = std::fmod(kGreen + static_cast<double>(id) * std::numbers::phi, 1);
  cv::Mat_<cv::Vec3f> colour(1, 1, cv::Vec3f(kLeastHue + kHues * share, 0.65F, 255));
  cv::cvtColor(colour, colour, cv::COLOR_HSV2BGR);
  return cv::Scalar(cv::Vec3b(colour(0, 0)));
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

void Trails::extend(const std::vector<Mark>& marks, cv::Size size) {
  constexpr std::size_t kFrames = 30;
  auto before = std::exchange(centres_, {});
  for (const auto& [result, name] : marks) {
    if (result.status == Status::lost) continue;
    std::deque<cv::Point2d>& trail = centres_[result.id] = std::move(before[result.id]);
    const cv::Point2d centre = centre_of(result.box);
    trail.emplace_back(centre.x / size.width, centre.y / size.height);
    if (trail.size() > kFrames) trail.pop_front();
  }
}

void Trails::draw(cv::Mat& canvas) const {
  for (const auto& [id, trail] : centres_) {
    std::vector<cv::Point> line;
    for (const auto& [x, y] : trail)
      line.push_back(to_fixed_point({x * canvas.cols, y * canvas.rows}));
    cv::polylines(canvas, line, false, colour_of(id), 2, cv::LINE_AA, kFractionBits);
  }
}

cv::Mat annotated(const cv::Mat& frame, const std::vector<Mark>& marks, const Trails& trails) {
  cv::Mat canvas = converted(frame, CV_8UC3).clone();
  trails.draw(canvas);
  for (const auto& [result, name] : marks) {
    const bool lost = result.status == Status::lost;
    const cv::Scalar colour = lost ? cv::Scalar(80, 80, 255) : colour_of(result.id);
    draw_box(canvas, result, colour, lost ? 1 : 2);
    draw_tag(canvas,
             text(name, name.empty() ? "#" : " #", result.id, " ",
                  lost ? "lost" : fixed(result.confidence, 2)),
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

cv::Mat kcf::draw(const cv::Mat& image, const std::vector<Result>& results) {
  return io::annotated(Picture(image).image(), io::marks_of(results));
}

cv::Mat kcf::draw(const cv::Mat& image, const std::vector<mot::Track>& tracks,
                  const ClassNames& names) {
  return io::annotated(Picture(image).image(), io::marks_of(tracks, names));
}
