#include <opencv2/core.hpp>

#include "fft/checked_fft.hpp"
#include "fft/transforms.hpp"

namespace kcf {
namespace {

/// cv::dft, one plane at a time. It works on whole spectra, of which a `Matrix` holds the left
/// half.
class OpenCvFft final : public CheckedFft {
  void plan(const Shape& shape) override {
    size_ = {shape.width, shape.height};
    half_ = {shape.width / 2 + 1, shape.height};
  }

  void run_forward(const float* real, const float* window, Complex* spectrum, int items) override {
    for (int i = 0; i < items * shape().channels; ++i) {
      const cv::Mat plane = view(real);
      if (window != nullptr) cv::multiply(plane, view(window), product_);
      cv::dft(window != nullptr ? product_ : plane, whole_, cv::DFT_COMPLEX_OUTPUT);
      whole_.colRange(0, half_.width).copyTo(cv::Mat(half_, CV_32FC2, spectrum));
      real += size_.area();
      spectrum += half_.area();
    }
  }

  void run_inverse(Complex* spectrum, float* real, int items) override {
    for (int i = 0; i < items * shape().channels; ++i) {
      complete(spectrum);
      cv::dft(whole_, whole_, cv::DFT_INVERSE | cv::DFT_SCALE);
      cv::extractChannel(whole_, cv::Mat(size_, CV_32FC1, real), 0);
      real += size_.area();
      spectrum += half_.area();
    }
  }

  /// Fills `whole_` from its left half: bin (u, v) of a real plane is the conjugate of (-u, -v).
  void complete(const Complex* half) {
    whole_.create(size_, CV_32FC2);
    for (int v = 0; v < size_.height; ++v) {
      auto* row = whole_.ptr<Complex>(v);
      const Complex* opposite = half + (size_.height - v) % size_.height * half_.width;
      std::copy_n(half + v * half_.width, half_.width, row);
      for (int u = half_.width; u < size_.width; ++u) row[u] = std::conj(opposite[size_.width - u]);
    }
  }

  cv::Mat view(const float* plane) const { return {size_, CV_32FC1, const_cast<float*>(plane)}; }

  cv::Size size_;
  cv::Size half_;
  cv::Mat product_;
  cv::Mat whole_;
};

}  // namespace

std::unique_ptr<Fft> make_opencv_fft() { return std::make_unique<OpenCvFft>(); }

}  // namespace kcf
