#include "kcf/brox_flow.hpp"

#include "core/cuda_module.hpp"
#include "core/text.hpp"
#include "vision/checks.hpp"
#include "vision/engines.hpp"

namespace kcf {
namespace {

constexpr int kMaxIterations = 1000;

void require_image(const View& image, const char* name, bool on_gpu) {
  require_image_size(image, name);
  require_view(image, name, {CV_8UC1, CV_8UC3, CV_8UC4, CV_32FC1}, on_gpu);
}

}  // namespace

BroxFlow::BroxFlow(const BroxOptions& options) : on_gpu_(runs_on_gpu(options.backend)) {
  require_within(options.alpha, "alpha", 1e-6F, 1e6);
  require_within(options.gamma, "gamma", 0, 1e6);
  require(options.scale_factor > 0 && options.scale_factor < 1,
          "scale_factor must be in (0, 1), got ", options.scale_factor);
  require_within(options.inner_iterations, "inner_iterations", 1, kMaxIterations);
  require_within(options.outer_iterations, "outer_iterations", 1, kMaxIterations);
  require_within(options.solver_iterations, "solver_iterations", 1, kMaxIterations);
  if (on_gpu_) {
    engine_.reset(KCF_CUDA(kcf_cuda_make_flow)(options));
  } else {
    engine_ = make_cpu_flow(options);
  }
}

BroxFlow::BroxFlow(BroxFlow&&) noexcept = default;
BroxFlow& BroxFlow::operator=(BroxFlow&&) noexcept = default;
BroxFlow::~BroxFlow() = default;

cv::Mat BroxFlow::compute(const View& first, const View& second) {
  require_image_size(first, "the first image");
  cv::Mat flow(first.size(), CV_32FC2);
  compute_into(first, second, flow);
  return flow;
}

void BroxFlow::compute_into(const View& first, const View& second, const View& flow,
                            Stream stream) {
  require_image(first, "the first image", on_gpu_);
  require_image(second, "the second image", on_gpu_);
  require_size(second, "the second image", first.size());
  require_view(flow, "flow", {CV_32FC2}, on_gpu_);
  require_size(flow, "flow", first.size());
  engine_->compute(first, second, flow, stream);
}

}  // namespace kcf
