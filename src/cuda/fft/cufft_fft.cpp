#include <cufft.h>

#include <bit>
#include <map>
#include <utility>
#include <vector>

#include "cuda/core/runtime.hpp"
#include "cuda/fft/blas.hpp"
#include "cuda/fft/elementwise.hpp"
#include "fft/checked_fft.hpp"
#include "fft/transforms.hpp"

namespace kcf {
namespace gpu {
namespace {

void check_cufft(cufftResult status, const char* doing) {
  if (status == CUFFT_SUCCESS) return;
  if (status == CUFFT_ALLOC_FAILED)
    throw OutOfMemory(text("cuFFT ran out of memory while ", doing));
  throw Error(text("cuFFT failed while ", doing, ": cufftResult ", static_cast<int>(status)));
}

class Plan {
 public:
  Plan() { check_cufft(cufftCreate(&handle_), "starting"); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { cufftDestroy(handle_); }

  cufftHandle handle() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

/// cuFFT, whose plans each take a fixed number of items.
///
/// A captured graph points into the plans and scratch that it used, so these live until the next
/// `init`. To keep them few, a partial batch goes through in runs of falling powers of two. Every
/// run then starts at an even item, which aligns its real planes as cuFFT demands: like a complex
/// number.
class CufftFft final : public CheckedFft {
 public:
  explicit CufftFft(Stream stream) : CheckedFft(Memory::device), stream_(stream) {}

 private:
  void plan(const Shape& shape) override {
    if (!plans_.empty()) wait();
    plans_.clear();
    work_areas_.clear();
    product_ = Buffer<float>();
    area_ = shape.width * shape.height;
    item_values_ = area_ * shape.channels;
    item_bins_ = spectrum_shape(shape).width * shape.height * shape.channels;
    // cuFFT, cuBLAS and the kernels count a run's values in an int.
    max_run_ = static_cast<int>(std::bit_floor<unsigned>(2 * kMaxItemSize / item_values_));
  }

  Matrix<float> copy_window(const Matrix<float>& window) const override {
    wait();
    return CheckedFft::copy_window(window);
  }

  void run_forward(const float* real, const float* window, Complex* spectrum, int items) override {
    if (window != nullptr) product_.reserve(std::min(shape().batch, max_run_) * item_values_);
    for_each_run(real, spectrum, items, [&](const float* in, cufftComplex* out, int run) {
      if (window != nullptr) {
        multiply_by_window(in, window, area_, product_.data(), run * item_values_, stream_);
        in = product_.data();
      }
      if (shape().width == 1) {
        to_complex(in, &out->x, run * item_values_, stream_);
        transform_columns(out, run, CUFFT_FORWARD);
      } else {
        // Out of place and unpadded, it leaves its input as it is.
        check_cufft(cufftExecR2C(plan_for(CUFFT_R2C, run), const_cast<float*>(in), out),
                    "transforming");
      }
    });
  }

  void run_inverse(Complex* spectrum, float* real, int items) override {
    if (!blas_) blas_ = Blas::shared();
    for_each_run(real, spectrum, items, [&](float* out, cufftComplex* in, int run) {
      if (shape().width == 1) {
        transform_columns(in, run, CUFFT_INVERSE);
        to_real(&in->x, out, run * item_values_, stream_);
      } else {
        check_cufft(cufftExecC2R(plan_for(CUFFT_C2R, run), in, out), "transforming back");
      }
      blas_->scale(out, run * item_values_, 1.0F / static_cast<float>(area_), stream_);
    });
  }

  /// The spectrum of a single column is its whole complex transform.
  void transform_columns(cufftComplex* columns, int items, int direction) {
    if (shape().height == 1) return;
    check_cufft(cufftExecC2C(plan_for(CUFFT_C2C, items), columns, columns, direction),
                "transforming");
  }

  template <typename Real, typename Step>
  void for_each_run(Real* real, Complex* spectrum, int items, const Step& step) const {
    while (items > 0) {
      const auto power_of_two = static_cast<int>(std::bit_floor<unsigned>(items));
      const int run = std::min(items == shape().batch ? items : power_of_two, max_run_);
      step(real, reinterpret_cast<cufftComplex*>(spectrum), run);
      real += run * item_values_;
      spectrum += run * item_bins_;
      items -= run;
    }
  }

  cufftHandle plan_for(cufftType type, int items) {
    std::unique_ptr<Plan>& plan = plans_[{type, items}];
    if (!plan) plan = make_plan(type, items * shape().channels);
    return plan->handle();
  }

  std::unique_ptr<Plan> make_plan(cufftType type, int planes) {
    std::vector<int> sides{shape().height, shape().width};
    std::erase(sides, 1);
    auto plan = std::make_unique<Plan>();
    std::size_t work_bytes = 0;
    check_cufft(cufftSetAutoAllocation(plan->handle(), 0), "planning");
    check_cufft(cufftMakePlanMany(plan->handle(), static_cast<int>(sides.size()), sides.data(),
                                  nullptr, 1, 0, nullptr, 1, 0, type, planes, &work_bytes),
                "planning");
    check_cufft(cufftSetWorkArea(plan->handle(), work_area(work_bytes)), "planning");
    check_cufft(cufftSetStream(plan->handle(), stream_), "planning");
    return plan;
  }

  /// Plans run one after another, so each shares the largest area so far, unless it needs more.
  void* work_area(std::size_t bytes) {
    if (work_areas_.empty() || work_areas_.back().capacity() < bytes) {
      work_areas_.emplace_back(std::max<std::size_t>(bytes, 1), Memory::device);
    }
    return work_areas_.back().data();
  }

  void wait() const { check(cudaStreamSynchronize(stream_), "waiting for a transform"); }

  Stream stream_;
  int area_ = 0;
  int item_values_ = 0;
  int item_bins_ = 0;
  int max_run_ = 0;
  std::shared_ptr<Blas> blas_;
  std::map<std::pair<cufftType, int>, std::unique_ptr<Plan>> plans_;
  // Freeing these waits for the GPU, so they follow the plans, and are destroyed before them.
  std::vector<Buffer<std::byte>> work_areas_;
  Buffer<float> product_;
};

}  // namespace
}  // namespace gpu

Fft* kcf_cuda_new_fft(Stream stream) { return new gpu::CufftFft(stream); }

}  // namespace kcf
