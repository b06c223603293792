#include "kcf/view.hpp"

#include <climits>
#include <cstdint>

#include "core/text.hpp"

namespace kcf {

View::View(const cv::Mat& matrix) {
  if (matrix.empty()) return;
  require(matrix.dims <= 3, "a view has at most 3 dimensions, got ", matrix.dims);
  if (matrix.dims == 3) {
    *this = on_host(matrix.data, {matrix.size[2], matrix.size[1]}, matrix.type(), matrix.step[1],
                    matrix.size[0], matrix.step[0]);
  } else {
    *this = on_host(matrix.data, {matrix.cols, matrix.rows}, matrix.type(),
                    matrix.rows > 1 ? matrix.step[0] : 0);
  }
}

View View::on_host(const void* data, cv::Size size, int type, std::size_t pitch, int planes,
                   std::size_t plane_pitch) {
  constexpr int kMaxSide = INT_MAX / 2;
  require(size.width >= 0 && size.height >= 0 && size.width <= kMaxSide && size.height <= kMaxSide,
          "a view's sides must be in 0..", kMaxSide, ", got ", size.width, "x", size.height);
  require(planes >= 1, "a view needs at least 1 plane, got ", planes);
  require(type == CV_MAT_TYPE(type), "a view's type must be one of OpenCV's, got ", type);

  View view;
  view.data_ = const_cast<void*>(data);
  view.size_ = size;
  view.type_ = type;
  view.planes_ = planes;
  if (view.empty()) return view;

  const std::size_t row_bytes = static_cast<std::size_t>(size.width) * CV_ELEM_SIZE(type);
  view.pitch_ = pitch != 0 ? pitch : row_bytes;
  view.plane_pitch_ = plane_pitch != 0 ? plane_pitch : view.pitch_ * size.height;
  require(data != nullptr, "a view's data must not be null");
  require(view.pitch_ >= row_bytes, "a view's pitch must be at least the ", row_bytes,
          " bytes of a row, got ", pitch);
  const std::size_t plane_bytes = view.pitch_ * (size.height - 1) + row_bytes;
  require(view.plane_pitch_ >= plane_bytes, "a view's plane pitch must be at least the ",
          plane_bytes, " bytes of a plane, got ", plane_pitch);
  const std::size_t alignment = CV_ELEM_SIZE1(type);
  require((reinterpret_cast<std::uintptr_t>(data) | pitch | plane_pitch) % alignment == 0,
          "a view's pointer and pitches must be multiples of ", alignment, " bytes");
  return view;
}

View View::on_device(const void* data, cv::Size size, int type, std::size_t pitch, int planes,
                     std::size_t plane_pitch) {
  View view = on_host(data, size, type, pitch, planes, plane_pitch);
  view.on_device_ = true;
  return view;
}

cv::Mat View::mat(int plane) const {
  require(!on_device_, "a view of device memory cannot be read as a cv::Mat");
  require(plane >= 0 && plane < planes_, "plane must be in 0..", planes_ - 1, ", got ", plane);
  if (empty()) return {};
  return {size_, type_, static_cast<char*>(data_) + plane * plane_pitch_, pitch_};
}

}  // namespace kcf
