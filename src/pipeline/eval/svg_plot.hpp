#pragma once

#include <opencv2/core/types.hpp>
#include <string>
#include <vector>

namespace kcf {

/// A line chart of shares, 0..1, as SVG for a page to embed. The page styles `.grid` and `text`.
class SvgPlot {
 public:
  /// The x axis runs from 0 to `x_max`. The titles are markup.
  SvgPlot(cv::Size size, double x_max, const std::string& x_title, const std::string& y_title);

  /// `values` are spread evenly over the x axis. A NaN leaves a gap.
  void add_curve(const std::vector<double>& values, const std::string& colour);

  /// Marks `x` on the axis.
  void add_mark(double x, const std::string& colour);

  std::string markup() const { return markup_ + "</svg>\n"; }

 private:
  cv::Point2d position(double x, double y) const;

  cv::Rect2d area_;
  double x_max_;
  std::string markup_;
};

}  // namespace kcf
