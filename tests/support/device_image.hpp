#pragma once

#include <opencv2/core.hpp>

#include "kcf/frame.hpp"
#include "kcf/matrix.hpp"

namespace kcf::test {

/// A copy of an image in device memory, with padded rows.
class DeviceImage {
 public:
  explicit DeviceImage(const cv::Mat& image)
      : size_(image.size()),
        pixels_({static_cast<int>(image.cols * image.elemSize() / 256 + 1) * 64, image.rows},
                Memory::device) {
    assign(image);
  }

  /// Overwrites it with an image of the same size and type.
  void assign(const cv::Mat& image) {
    Matrix<float> staged(pixels_.shape());
    image.copyTo(cv::Mat(size_, image.type(), staged.data(), pitch()));
    pixels_.copy_from(staged);
  }

  void* data() const { return const_cast<float*>(pixels_.device_data()); }
  std::size_t pitch() const { return pixels_.row_stride() * sizeof(float); }
  std::size_t bytes() const { return pitch() * size_.height; }

  /// For NV12, the image holds both planes.
  Frame frame(PixelFormat format, Stream stream = nullptr) const {
    const int rows = format == PixelFormat::nv12 ? size_.height / 3 * 2 : size_.height;
    return Frame::on_device(data(), {size_.width, rows}, pitch(), format, stream);
  }

 private:
  cv::Size size_;
  Matrix<float> pixels_;
};

}  // namespace kcf::test
