#include "cuda/fft/cufft_fft.hpp"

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

  std::size_t work_bytes = 0;
  bool has_work_area = false;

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
  /// `group` is as for `make_planned_fft`, or 0 to plan each run when it first comes.
  CufftFft(Stream stream, int group) : CheckedFft(Memory::device), stream_(stream), group_(group) {}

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
    if (group_ > 0) plan_ahead(shape);
  }

  void plan_ahead(const Shape& shape) {
    for (const int unit : {1, group_}) {
      for (int run = unit; run <= shape.batch / group_ * unit; run *= 2) {
        for (const cufftType type : {CUFFT_R2C, CUFFT_C2R}) planned(type, run, shape);
      }
    }
    // Its first call loads its kernel.
    blas_ = Blas::shared();
    blas_->scale(static_cast<float*>(work_area(sizeof(float))), 1, 1.0F / 2, stream_);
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
    const int unit = group_ > 0 && items % group_ == 0 ? group_ : 1;
    while (items > 0) {
      const int part = unit * static_cast<int>(std::bit_floor<unsigned>(items / unit));
      const int run = std::min(items == shape().batch ? items : part, max_run_);
      step(real, reinterpret_cast<cufftComplex*>(spectrum), run);
      real += run * item_values_;
      spectrum += run * item_bins_;
      items -= run;
    }
  }

  cufftHandle plan_for(cufftType type, int items) {
    Plan& plan = planned(type, items, shape());
    if (!plan.has_work_area) {
      check_cufft(cufftSetWorkArea(plan.handle(), work_area(plan.work_bytes)), "planning");
      plan.has_work_area = true;
    }
    return plan.handle();
  }

  Plan& planned(cufftType type, int items, const Shape& shape) {
    std::unique_ptr<Plan>& known = plans_[{type, items}];
    if (known) return *known;
    std::vector<int> sides{shape.height, shape.width};
    std::erase(sides, 1);
    auto plan = std::make_unique<Plan>();
    check_cufft(cufftSetAutoAllocation(plan->handle(), 0), "planning");
    check_cufft(
        cufftMakePlanMany(plan->handle(), static_cast<int>(sides.size()), sides.data(), nullptr, 1,
                          0, nullptr, 1, 0, type, items * shape.channels, &plan->work_bytes),
        "planning");
    check_cufft(cufftSetStream(plan->handle(), stream_), "planning");
    known = std::move(plan);
    return *known;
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
  int group_;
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

std::unique_ptr<Fft> make_planned_fft(Stream stream, int group) {
  return std::make_unique<CufftFft>(stream, group);
}

}  // namespace gpu

Fft* kcf_cuda_new_fft(Stream stream) { return new gpu::CufftFft(stream, 0); }

}  // namespace kcf
