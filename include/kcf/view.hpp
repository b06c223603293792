#pragma once

#include <cstddef>
#include <opencv2/core/mat.hpp>

#include "kcf/export.hpp"

namespace kcf {

/// What the vision operators read and write: pitched planes of elements of an OpenCV type, such as
/// CV_8UC3, in host or device memory. A view owns nothing, and like a `cv::Mat` it does not protect
/// its elements from being written.
///
/// An operator on the CPU takes host views and finishes before it returns. One on the GPU is
/// ordered on the stream that it is given. With device views alone it does not wait, unless its
/// workspace has to grow, and the data must stay valid until the stream has passed it. It copies
/// host views across, and then waits. An object's calls share one workspace, so they must follow
/// one another: use it from one thread and on one stream at a time.
class KCF_API View {
 public:
  /// An empty view.
  View() = default;

  /// Views a matrix, which may be a region of a larger one. One of three dimensions is taken as
  /// planes, rows and columns.
  /// @throws InvalidArgument if it has more.
  View(const cv::Mat& matrix);

  /// Views host memory. Rows start `pitch` bytes apart, and planes `plane_pitch`; 0 means that
  /// nothing lies between them.
  /// @throws InvalidArgument for a null or misaligned pointer, a negative size, or a pitch that is
  /// too short or misaligned.
  static View on_host(const void* data, cv::Size size, int type, std::size_t pitch = 0,
                      int planes = 1, std::size_t plane_pitch = 0);

  /// Views device or mapped memory in the same way.
  static View on_device(const void* data, cv::Size size, int type, std::size_t pitch = 0,
                        int planes = 1, std::size_t plane_pitch = 0);

  void* data() const { return data_; }
  cv::Size size() const { return size_; }
  int type() const { return type_; }
  int planes() const { return planes_; }
  std::size_t pitch() const { return pitch_; }
  std::size_t plane_pitch() const { return plane_pitch_; }
  bool is_on_device() const { return on_device_; }
  bool empty() const { return size_.width == 0 || size_.height == 0; }

  /// One plane as a matrix that shares its memory.
  /// @throws InvalidArgument for device memory, or a plane that the view lacks.
  cv::Mat mat(int plane = 0) const;

 private:
  void* data_ = nullptr;
  cv::Size size_;
  int type_ = CV_8UC1;
  int planes_ = 1;
  std::size_t pitch_ = 0;
  std::size_t plane_pitch_ = 0;
  bool on_device_ = false;
};

}  // namespace kcf
