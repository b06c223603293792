#pragma once

#include <deque>
#include <map>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "kcf/result.hpp"

// Pictures of results. Every canvas is CV_8UC3 (BGR).

namespace kcf::io {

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
  /// Adds the results of a frame of `size`. Targets that are lost or gone lose their trails.
  void extend(const std::vector<Result>& results, cv::Size size);

  void draw(cv::Mat& canvas) const;

 private:
  std::map<TargetId, std::deque<cv::Point2d>> centres_;  // in shares of the frame's sides
};

/// A copy of `frame` with each result's box, id and confidence. Lost targets are red.
cv::Mat annotated(const cv::Mat& frame, const std::vector<Result>& results,
                  const Trails& trails = {});

/// CV_32FC1 maps in false colour, all on one scale.
std::vector<cv::Mat> heat_maps(const std::vector<cv::Mat>& maps);

/// `tiles` in rows of `columns`, each scaled to `tile_width`.
cv::Mat mosaic(const std::vector<cv::Mat>& tiles, int columns, int tile_width);

}  // namespace kcf::io
