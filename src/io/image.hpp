#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>

namespace kcf::io {

/// Reads images one after another, reusing its memory. An object serves one thread.
class ImageReader {
 public:
  /// Reads CV_8UC1, CV_16UC1 or CV_8UC3 (BGR) into `image`. Formats other than JPEG load the media
  /// module. `path` may be a page of `with_pages`.
  /// @throws DataError naming the file if it is missing, damaged or too large.
  void read(const std::filesystem::path& path, cv::Mat& image);

 private:
  std::string bytes_;
};

/// Reads one image as `ImageReader` does.
cv::Mat read_image(const std::filesystem::path& path);

/// Writes `image` in the format that the extension names.
void write_image(const std::filesystem::path& path, const cv::Mat& image);

/// Converts between the types that `ImageReader` gives. Shares the pixels if `image` has `type`.
/// From 16 bits to 8, the range that the image uses is stretched as the trackers stretch it.
cv::Mat converted(const cv::Mat& image, int type);

}  // namespace kcf::io
