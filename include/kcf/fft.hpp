#pragma once

#include <memory>

#include "kcf/backend.hpp"
#include "kcf/export.hpp"
#include "kcf/matrix.hpp"
#include "kcf/stream.hpp"

namespace kcf {

/// A batched two-dimensional Fourier transform of real planes. Derive from it to supply your own
/// through `Options::make_fft`.
///
/// A real plane of `width` x `height` has a spectrum of `width / 2 + 1` x `height`, planar like
/// every `Matrix`: element (u, v) is the sum of real(x, y) exp(-2 pi i (ux / width + vy / height)).
/// Each call transforms as many items as its matrices hold. An object serves one thread at a time.
///
/// Host transforms take host and mapped matrices and finish before they return. Device transforms
/// take mapped and device matrices, are ordered on their stream and do not wait. The built-in ones
/// throw `InvalidArgument` for any other matrix, or one whose shape does not match `init`.
class KCF_API Fft {
 public:
  virtual ~Fft() = default;

  /// Prepares for up to `batch` items of `channels` planes, and forgets the window. Any size from 1
  /// works. Comes before all other calls, and may be repeated.
  virtual void init(int width, int height, int channels, int batch) = 0;

  /// Keeps a copy of the one `width` x `height` plane that `forward_window` multiplies by. The
  /// built-in transforms take it from any memory, and wait for the copy.
  virtual void set_window(const Matrix<float>& window) = 0;

  /// Transforms each plane of `real`, without scaling.
  virtual void forward(const Matrix<float>& real, Matrix<Complex>& spectrum) = 0;

  /// Transforms the product of each plane of `real` and the window.
  virtual void forward_window(const Matrix<float>& real, Matrix<Complex>& spectrum) = 0;

  /// Undoes `forward`, so it divides by `width * height`. It may overwrite `spectrum`.
  virtual void inverse(Matrix<Complex>& spectrum, Matrix<float>& real) = 0;
};

/// The built-in transform of a back end. A device transform runs on the current GPU, on `stream`.
/// Its first call of each kind and number of items may allocate and wait. Later ones do neither, so
/// they can be captured into a CUDA graph, which is valid until the next `init` or `set_window`.
/// @throws Unavailable if that back end cannot run here.
KCF_API std::unique_ptr<Fft> make_fft(Backend backend, Stream stream = nullptr);

}  // namespace kcf
