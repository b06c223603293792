#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <opencv2/core/mat.hpp>

#include "kcf/export.hpp"

namespace kcf {

/// Where a matrix lives.
enum class Memory {
  host,    ///< Ordinary memory, which only the CPU reads.
  mapped,  ///< One page-locked buffer that the CPU and the GPU both read, without a copy.
  device   ///< The current GPU's memory, which only it reads.
};

/// `batch` items, each of `channels` planes of `height` rows of `width` elements.
struct Shape {
  int width = 0;
  int height = 1;
  int channels = 1;
  int batch = 1;

  friend bool operator==(const Shape& a, const Shape& b) {
    return a.width == b.width && a.height == b.height && a.channels == b.channels &&
           a.batch == b.batch;
  }
  friend bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }
};

using Complex = std::complex<float>;

/// Owns a batch of multi-channel images of `float` or `Complex`, zeroed at first.
///
/// Channels are planar and nothing is padded: element (x, y) of a channel of an item is at
/// `item * item_stride() + channel * plane_stride() + y * row_stride() + x`. The first element is
/// aligned to 64 bytes.
template <typename T>
class KCF_API Matrix {
 public:
  Matrix() = default;

  /// @throws InvalidArgument unless every extent is positive.
  /// @throws Unavailable if `memory` needs a GPU and none works.
  /// @throws OutOfMemory if it does not fit.
  explicit Matrix(Shape shape, Memory memory = Memory::host);

  /// A matrix that was moved from is empty.
  Matrix(Matrix&& other) noexcept;
  Matrix& operator=(Matrix&& other) noexcept;

  const Shape& shape() const { return shape_; }
  Memory memory() const { return memory_; }

  /// Strides and size, in elements.
  std::size_t row_stride() const { return static_cast<std::size_t>(shape_.width); }
  std::size_t plane_stride() const { return row_stride() * shape_.height; }
  std::size_t item_stride() const { return plane_stride() * shape_.channels; }
  std::size_t size() const { return item_stride() * shape_.batch; }

  /// Uses only the first `batch` items. Never allocates.
  /// @throws InvalidArgument unless it is between 1 and the batch given at construction.
  void set_batch(int batch);

  /// The elements as the CPU sees them. For mapped memory, wait for the GPU's writes first.
  /// @throws InvalidArgument for device memory.
  T* data();
  const T* data() const;

  /// The elements as kernels see them.
  /// @throws InvalidArgument for host memory.
  T* device_data();
  const T* device_data() const;

  /// One plane as a CV_32FC1 or CV_32FC2 view, valid while the matrix lives.
  /// @throws InvalidArgument for device memory, or a plane that the matrix lacks.
  cv::Mat mat(int channel = 0, int item = 0) const;

  /// Copies from a matrix of the same shape in any memory, and waits for the copy. It does not
  /// wait for work on streams that were created as non-blocking.
  /// @throws InvalidArgument if the shapes differ.
  void copy_from(const Matrix& other);

 private:
  Shape shape_;
  Memory memory_ = Memory::host;
  int capacity_ = 0;
  std::shared_ptr<void> storage_;
};

extern template class Matrix<float>;
extern template class Matrix<Complex>;

}  // namespace kcf
