#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "io/file.hpp"
#include "io/video.hpp"

namespace kcf::io {

/// A video being written, in the container that its extension names. Its calls throw `DataError`
/// naming it. After any error elsewhere, what it holds still plays.
class VideoFile {
 public:
  VideoFile(std::filesystem::path path, double fps, cv::Size size);

  /// `time` is in seconds, on any clock.
  void write(const cv::Mat& bgr, double time);
  void close();

 private:
  std::filesystem::path path_;
  Descriptor claim_;
  std::unique_ptr<VideoWriter> writer_;
};

}  // namespace kcf::io
