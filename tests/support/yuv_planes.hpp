#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

#include "kcf/frame.hpp"

namespace kcf::test {

/// The planes in any YUV format of the picture whose NV12 planes are `luma` and `chroma`.
inline std::vector<cv::Mat> yuv_planes(const cv::Mat& luma, const cv::Mat& chroma,
                                       PixelFormat format) {
  std::vector<cv::Mat> planes{luma, chroma};
  if (format == PixelFormat::i420) {
    planes.clear();
    cv::split(chroma, planes);
    planes.insert(planes.begin(), luma);
  } else if (format == PixelFormat::p010) {
    for (cv::Mat& plane : planes) plane.convertTo(plane, CV_16U, 256, 192);
  } else if (format == PixelFormat::yuyv) {
    cv::Mat_<cv::Vec2b> packed(luma.rows, 2 * chroma.cols);
    for (int y = 0; y < packed.rows; ++y) {
      for (int x = 0; x < packed.cols; ++x) {
        packed(y, x) = {luma.at<uchar>(y, std::min(x, luma.cols - 1)),
                        chroma.at<cv::Vec2b>(y / 2, x / 2)[x % 2]};
      }
    }
    planes = {packed};
  }
  return planes;
}

}  // namespace kcf::test
