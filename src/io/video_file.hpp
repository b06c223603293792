#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "io/media.hpp"

namespace kcf::io {

/// A video being written, in the container that its extension names.
class VideoFile {
 public:
  /// @throws DataError if it cannot be created.
  VideoFile(std::filesystem::path path, double fps, cv::Size size);

  void write(const cv::Mat& bgr) { writer_->write(bgr); }

  /// @throws DataError if the disk is full.
  void close();

 private:
  std::filesystem::path path_;
  std::unique_ptr<VideoWriter> writer_;
};

}  // namespace kcf::io
