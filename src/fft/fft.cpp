#include "kcf/fft.hpp"

#include <utility>

#include "core/cuda_module.hpp"
#include "core/text.hpp"
#include "fft/transforms.hpp"

namespace kcf {
namespace {

std::unique_ptr<Fft> make_any_size_fft() {
#ifdef KCF_WITH_FFTW
  return make_fftw_fft();
#else
  return make_opencv_fft();
#endif
}

/// Hands each size to the fastest host transform that takes it.
class CpuFft final : public Fft {
 public:
  void init(int width, int height, int channels, int batch) override {
    auto fft = simd_fft_covers(width, height) ? make_simd_fft() : make_any_size_fft();
    fft->init(width, height, channels, batch);
    fft_ = std::move(fft);
  }

  void set_window(const Matrix<float>& window) override { fft_->set_window(window); }

  void forward(const Matrix<float>& real, Matrix<Complex>& spectrum) override {
    fft_->forward(real, spectrum);
  }

  void forward_window(const Matrix<float>& real, Matrix<Complex>& spectrum) override {
    fft_->forward_window(real, spectrum);
  }

  void inverse(Matrix<Complex>& spectrum, Matrix<float>& real) override {
    fft_->inverse(spectrum, real);
  }

 private:
  std::unique_ptr<Fft> fft_ = make_any_size_fft();
};

}  // namespace

std::unique_ptr<Fft> make_fft(Backend backend, Stream stream) {
  if (runs_on_gpu(backend)) return std::unique_ptr<Fft>(KCF_CUDA(kcf_cuda_new_fft)(stream));
  switch (backend) {
    case Backend::cpu:
    case Backend::automatic:
      return std::make_unique<CpuFft>();
    case Backend::opencv:
      return make_opencv_fft();
    case Backend::fftw:
#ifdef KCF_WITH_FFTW
      return make_fftw_fft();
#else
      throw Unavailable("this build of kcf has no FFTW; build it with KCF_WITH_FFTW=ON");
#endif
    default:
      throw InvalidArgument(text("unknown back end ", static_cast<int>(backend)));
  }
}

}  // namespace kcf
