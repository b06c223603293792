#pragma once

#include <numbers>
#include <opencv2/core.hpp>
#include <vector>

#include "kcf/matrix.hpp"

namespace kcf::test {

template <typename T>
Matrix<T> copy_to(Memory memory, const Matrix<T>& matrix) {
  Matrix<T> copy(matrix.shape(), memory);
  copy.copy_from(matrix);
  return copy;
}

/// Uniform noise in -1..1, in host memory.
inline Matrix<float> noise(Shape shape, int seed) {
  Matrix<float> matrix(shape);
  cv::Mat all(1, static_cast<int>(matrix.size()), CV_32FC1, matrix.data());
  cv::RNG(seed).fill(all, cv::RNG::UNIFORM, -1, 1);
  return matrix;
}

/// The largest difference between two matrices in any memory; NaN if either holds one.
template <typename T>
float max_difference(const Matrix<T>& first, const Matrix<T>& second) {
  const Matrix<T> a = copy_to(Memory::host, first);
  Matrix<T> b(a.shape());
  b.copy_from(second);
  float largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const float difference = std::abs(a.data()[i] - b.data()[i]);
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, difference);
  }
  return largest;
}

/// The matrix whose element (k, n) is exp(-2 pi i kn / length), for the first `bins` values of k.
inline cv::Mat dft_matrix(int length, int bins) {
  cv::Mat_<std::complex<double>> matrix(bins, length);
  for (int k = 0; k < bins; ++k) {
    for (int n = 0; n < length; ++n) {
      matrix(k, n) = std::polar(1.0, -2 * std::numbers::pi * k * n / length);
    }
  }
  return matrix;
}

/// The transform by its definition, in double precision, of `real` times the optional window.
inline Matrix<Complex> direct_dft(const Matrix<float>& real, const cv::Mat& window = {}) {
  const Shape& shape = real.shape();
  const int bins = shape.width / 2 + 1;
  const cv::Mat down = dft_matrix(shape.height, shape.height);
  const cv::Mat across = dft_matrix(shape.width, bins).t();
  Matrix<Complex> spectrum({bins, shape.height, shape.channels, shape.batch});
  for (int item = 0; item < shape.batch; ++item) {
    for (int channel = 0; channel < shape.channels; ++channel) {
      const cv::Mat plane = real.mat(channel, item);
      const cv::Mat_<double> values = window.empty() ? plane : cv::Mat(plane.mul(window));
      cv::Mat complex;
      cv::merge(std::vector<cv::Mat>{values, cv::Mat::zeros(values.size(), CV_64FC1)}, complex);
      cv::Mat(down * complex * across).convertTo(spectrum.mat(channel, item), CV_32F);
    }
  }
  return spectrum;
}

}  // namespace kcf::test
