#include <fftw3.h>

#include <functional>
#include <mutex>

#include "fft/checked_fft.hpp"
#include "fft/transforms.hpp"

namespace kcf {
namespace {

// Of FFTW's functions, only those that execute a plan may run on several threads at once.
std::mutex planner_mutex;

struct DestroyPlan {
  void operator()(fftwf_plan plan) const {
    const std::scoped_lock lock(planner_mutex);
    fftwf_destroy_plan(plan);
  }
};
using Plan = std::unique_ptr<fftwf_plan_s, DestroyPlan>;

template <typename Planner, typename In, typename Out>
Plan make_plan(Planner planner, const Shape& shape, In* in, int in_stride, Out* out, int out_stride,
               unsigned flags) {
  const int sides[] = {shape.height, shape.width};
  const std::scoped_lock lock(planner_mutex);
  Plan plan(planner(2, sides, shape.channels, in, nullptr, 1, in_stride, out, nullptr, 1,
                    out_stride, flags));
  if (!plan) throw Error(text("FFTW cannot plan a transform of ", shape));
  return plan;
}

fftwf_complex* as_fftw(Complex* values) { return reinterpret_cast<fftwf_complex*>(values); }

/// One plan for an item's planes, run on each item in turn.
class FftwFft final : public CheckedFft {
  void plan(const Shape& shape) override {
    const Shape item{shape.width, shape.height, shape.channels};
    product_ = Matrix<float>(item);
    Matrix<Complex> spectrum(spectrum_shape(item));
    spectrum_size_ = spectrum.size();

    // Estimated plans, unlike measured ones, are the same in every run, and so are their results.
    // A plan may assume that all items are aligned like the first.
    const bool aligned = fftwf_alignment_of(product_.data() + product_.size()) == 0 &&
                         fftwf_alignment_of(*as_fftw(spectrum.data() + spectrum.size())) == 0;
    const unsigned flags = FFTW_ESTIMATE | (aligned ? 0 : FFTW_UNALIGNED);
    const auto values = static_cast<int>(product_.plane_stride());
    const auto bins = static_cast<int>(spectrum.plane_stride());
    forward_ = make_plan(fftwf_plan_many_dft_r2c, item, product_.data(), values,
                         as_fftw(spectrum.data()), bins, flags);
    inverse_ = make_plan(fftwf_plan_many_dft_c2r, item, as_fftw(spectrum.data()), bins,
                         product_.data(), values, flags);
  }

  void run_forward(const float* real, const float* window, Complex* spectrum, int items) override {
    for (int i = 0; i < items; ++i, real += product_.size(), spectrum += spectrum_size_) {
      // A forward plan leaves its input as it is.
      float* input = window != nullptr ? multiply(real, window) : const_cast<float*>(real);
      fftwf_execute_dft_r2c(forward_.get(), input, as_fftw(spectrum));
    }
  }

  void run_inverse(Complex* spectrum, float* real, int items) override {
    const float scale = 1.0F / static_cast<float>(product_.plane_stride());
    for (int i = 0; i < items; ++i, real += product_.size(), spectrum += spectrum_size_) {
      fftwf_execute_dft_c2r(inverse_.get(), as_fftw(spectrum), real);
      std::transform(real, real + product_.size(), real, [scale](float x) { return x * scale; });
    }
  }

  float* multiply(const float* item, const float* window) {
    const std::size_t area = product_.plane_stride();
    float* product = product_.data();
    for (std::size_t at = 0; at < product_.size(); at += area) {
      std::transform(window, window + area, item + at, product + at, std::multiplies());
    }
    return product;
  }

  Matrix<float> product_;
  std::size_t spectrum_size_ = 0;
  Plan forward_;
  Plan inverse_;
};

}  // namespace

std::unique_ptr<Fft> make_fftw_fft() { return std::make_unique<FftwFft>(); }

}  // namespace kcf
