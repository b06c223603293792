#pragma once

#include <algorithm>
#include <climits>

#include "core/shape.hpp"
#include "core/text.hpp"
#include "kcf/fft.hpp"

namespace kcf {

/// What the built-in transforms share: it checks each call against `init`, keeps the window, and
/// passes on plain pointers.
class CheckedFft : public Fft {
 public:
  void init(int width, int height, int channels, int batch) final {
    const Shape shape{width, height, channels, batch};
    require(width > 0 && height > 0 && channels > 0 && batch > 0,
            "a transform's extents must be positive, got ", shape);
    require(1.0 * width * height * channels <= kMaxItemSize && 1.0 * channels * batch <= INT_MAX,
            "a transform takes at most ", kMaxItemSize, " values an item and ", INT_MAX,
            " planes, got ", shape);
    // If planning fails, the object is as it was before its first `init`.
    shape_ = {};
    window_ = {};
    plan(shape);
    shape_ = shape;
  }

  void set_window(const Matrix<float>& window) final {
    require_init();
    const Shape plane{shape_.width, shape_.height};
    require(window.shape() == plane, "the window must be ", plane, ", got ", window.shape());
    window_ = copy_window(window);
  }

  void forward(const Matrix<float>& real, Matrix<Complex>& spectrum) final {
    check_shapes(real, spectrum);
    run_forward(elements(real), nullptr, elements(spectrum), real.shape().batch);
  }

  void forward_window(const Matrix<float>& real, Matrix<Complex>& spectrum) final {
    check_shapes(real, spectrum);
    require(window_.size() > 0, "forward_window needs a window: call set_window after init");
    run_forward(elements(real), elements(window_), elements(spectrum), real.shape().batch);
  }

  void inverse(Matrix<Complex>& spectrum, Matrix<float>& real) final {
    check_shapes(real, spectrum);
    run_inverse(elements(spectrum), elements(real), real.shape().batch);
  }

 protected:
  /// `memory` is where the transform runs: `host` or `device`.
  explicit CheckedFft(Memory memory = Memory::host) : memory_(memory) {}

  /// The real shape given to `init`.
  const Shape& shape() const { return shape_; }

  /// The window as `run_forward` will get it.
  virtual Matrix<float> copy_window(const Matrix<float>& window) const {
    Matrix<float> copy(window.shape(), memory_);
    copy.copy_from(window);
    return copy;
  }

  static constexpr int kMaxItemSize = 1 << 29;

 private:
  virtual void plan(const Shape& shape) = 0;

  /// `window` is null for a plain transform.
  virtual void run_forward(const float* real, const float* window, Complex* spectrum,
                           int items) = 0;
  virtual void run_inverse(Complex* spectrum, float* real, int items) = 0;

  void require_init() const { require(shape_.width > 0, "call init before using a transform"); }

  void check_shapes(const Matrix<float>& real, const Matrix<Complex>& spectrum) const {
    require_init();
    Shape expected = shape_;
    expected.batch = std::min(real.shape().batch, shape_.batch);
    require(real.shape() == expected, "the transform was prepared for up to ", shape_, ", got ",
            real.shape());
    require(spectrum.shape() == spectrum_shape(expected), "the spectrum must be ",
            spectrum_shape(expected), ", got ", spectrum.shape());
  }

  /// Throws if the matrix is in memory that this transform cannot reach.
  template <typename M>
  auto elements(M& matrix) const -> decltype(matrix.data()) {
    return memory_ == Memory::host ? matrix.data() : matrix.device_data();
  }

  Memory memory_;
  Shape shape_;
  Matrix<float> window_;
};

}  // namespace kcf
