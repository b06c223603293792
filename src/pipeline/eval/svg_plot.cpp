#include "pipeline/eval/svg_plot.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/text.hpp"

namespace kcf {
namespace {

std::string coordinates(const cv::Point2d& point) {
  return rounded(point.x, 1) + " " + rounded(point.y, 1);
}

std::string grid_line(const cv::Point2d& from, const cv::Point2d& to) {
  return text("<path class='grid' d='M", coordinates(from), "L", coordinates(to), "'/>");
}

std::string caption(const cv::Point2d& at, const char* anchor, const std::string& words,
                    int turn = 0) {
  return text("<text text-anchor='", anchor, "' transform='translate(", coordinates(at),
              ") rotate(", turn, ")'>", words, "</text>");
}

// The least of 1, 2, 5, 10, 20, ... tenths that cuts `range` into at most six parts.
double tick_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 6)));
  for (const int factor : {1, 2, 5}) {
    if (range / (factor * power) <= 6) return factor * power;
  }
  return 10 * power;
}

}  // namespace

SvgPlot::SvgPlot(cv::Size size, double x_max, const std::string& x_title,
                 const std::string& y_title)
    : area_(50, 10, size.width - 66, size.height - 50), x_max_(std::max(x_max, 1.0)) {
  markup_ = text("<svg viewBox='0 0 ", size.width, " ", size.height, "' role='img' aria-label='",
                 y_title, " against ", x_title, "'>");
  const int rows = area_.height < 150 ? 2 : 5;
  for (int row = 0; row <= rows; ++row) {
    const double y = static_cast<double>(row) / rows;
    markup_ += grid_line(position(0, y), position(x_max_, y)) +
               caption(position(0, y) + cv::Point2d(-7, 4), "end", rounded(y, 1));
  }
  const double step = tick_step(x_max_);
  for (int tick = 0; tick * step <= x_max_ * 1.001; ++tick) {
    const cv::Point2d foot = position(tick * step, 0);
    markup_ += grid_line(foot, position(tick * step, 1)) +
               caption(foot + cv::Point2d(0, 17), "middle", rounded(tick * step, 1));
  }
  markup_ += caption({area_.x + area_.width / 2, size.height - 5.0}, "middle", x_title) +
             caption({13, area_.y + area_.height / 2}, "middle", y_title, -90);
}

void SvgPlot::add_curve(const std::vector<double>& values, const std::string& colour) {
  const double step = x_max_ / std::max<double>(values.size() - 1, 1);
  markup_ += text("<path class='curve' stroke='", colour, "' d='");
  bool joined = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool known = !std::isnan(values[i]);
    // A line without length shows as a dot, so a value between two gaps is not lost.
    if (known)
      markup_ +=
          text(joined ? "L" : "M", coordinates(position(i * step, values[i])), joined ? "" : "h0");
    joined = known;
  }
  markup_ += "'/>";
}

void SvgPlot::add_mark(double x, const std::string& colour) {
  markup_ += text("<path fill='", colour, "' d='M", coordinates(position(x, 1)), "l-5 -8h10z'/>");
}

cv::Point2d SvgPlot::position(double x, double y) const {
  return {area_.x + area_.width * x / x_max_, area_.y + area_.height * (1 - y)};
}

}  // namespace kcf
