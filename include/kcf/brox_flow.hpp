#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>

#include "kcf/backend.hpp"
#include "kcf/export.hpp"
#include "kcf/stream.hpp"
#include "kcf/view.hpp"

namespace kcf {

/// The flow minimises the sum over pixels of
///
///     psi(|I2(x + w) - I1(x)|^2 + gamma |grad I2(x + w) - grad I1(x)|^2) + alpha psi(|grad w|^2),
///
/// with psi(s) = sqrt(s + 1e-6) and intensities in 0..1. The names are those of OpenCV's
/// `cv::cuda::BroxOpticalFlow`. Each count is 1 to 1,000.
struct BroxOptions {
  /// Weight of smoothness, in [1e-6, 1e6]. Higher fills flat areas better and blurs motion edges.
  float alpha = 0.025F;

  /// Weight of gradient constancy, in [0, 1e6]. Higher resists changes of lighting better.
  float gamma = 3;

  /// The size of a pyramid level over that of the one below, in (0, 1).
  float scale_factor = 0.85F;

  /// How often, on each level, the robust penalties are evaluated anew.
  int inner_iterations = 5;

  /// The most pyramid levels, each with one warp. The pyramid also ends at a side of 12 pixels.
  int outer_iterations = 150;

  /// Red-black SOR sweeps for each inner iteration.
  int solver_iterations = 10;

  Backend backend = Backend::cpu;
};

class FlowEngine;

/// Dense optical flow (Brox et al. 2004). See `View` for when calls wait.
class KCF_API BroxFlow {
 public:
  /// @throws InvalidArgument naming the option that is out of range.
  /// @throws Unavailable if the back end cannot run here.
  explicit BroxFlow(const BroxOptions& options = {});
  BroxFlow(BroxFlow&&) noexcept;
  BroxFlow& operator=(BroxFlow&&) noexcept;
  ~BroxFlow();

  /// For each pixel of `first`, how far right and down it has moved in `second`, as CV_32FC2. The
  /// images are CV_8UC1, CV_8UC3 (BGR), CV_8UC4 (BGRA) or CV_32FC1, which is clamped to 0..1.
  /// @throws InvalidArgument for other types, unequal sizes or a side above 16,384.
  cv::Mat compute(const View& first, const View& second);

  /// The same into `flow`, a CV_32FC2 view of the images' size.
  void compute_into(const View& first, const View& second, const View& flow,
                    Stream stream = nullptr);

 private:
  std::unique_ptr<FlowEngine> engine_;
  bool on_gpu_;
};

}  // namespace kcf
