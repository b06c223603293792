#pragma once

#include <deque>
#include <map>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "kcf/video.hpp"

// Pictures of results. Every canvas is CV_8UC3 (BGR).

namespace kcf::io {

/// A box to draw, and what its class is called.
struct Mark {
  Result result;
  std::string name{};
};

std::vector<Mark> marks_of(const std::vector<Result>& results);

/// A track has the confidence 1 in the frame of a detection.
std::vector<Mark> marks_of(const std::vector<mot::Track>& tracks, const ClassNames& names);

/// The corners of the box turned by its angle, clockwise from its top left.
std::array<cv::Point2d, 4> corners(const Result& result);

/// A bright colour that differs from those of nearby ids.
cv::Scalar colour_of(TargetId id);

/// Draws the box turned by its angle.
void draw_box(cv::Mat& canvas, const Result& result, const cv::Scalar& colour, int thickness = 2);

/// Draws ASCII `words` on a tag whose bottom left corner is `corner`, moved to fit the canvas.
void draw_tag(cv::Mat& canvas, const std::string& words, cv::Point2d corner,
              const cv::Scalar& colour);

/// Where each target's centre has been in its last few frames.
class Trails {
 public:
  /// Adds the marks of a frame of `size`. Targets that are lost or gone lose their trails.
  void extend(const std::vector<Mark>& marks, cv::Size size);

  void draw(cv::Mat& canvas) const;

 private:
  std::map<TargetId, std::deque<cv::Point2d>> centres_;  // in shares of the frame's sides
};

/// As `draw`.
cv::Mat annotated(const cv::Mat& frame, const std::vector<Mark>& marks, const Trails& trails = {});

/// CV_32FC1 maps in false colour, all on one scale.
std::vector<cv::Mat> heat_maps(const std::vector<cv::Mat>& maps);

/// `tiles` in rows of `columns`, each scaled to `tile_width`.
cv::Mat mosaic(const std::vector<cv::Mat>& tiles, int columns, int tile_width);

}  // namespace kcf::io
