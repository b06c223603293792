#pragma once

#include <cmath>
#include <vector>

#include "kcf/brox_flow.hpp"
#include "vision/flow/steps.hpp"

namespace kcf::brox {

/// Lays out one call's images in a block of floats that starts zeroed.
class Layout {
 public:
  Layout(cv::Size size, const BroxOptions& options)
      : stride_((size.width + kAlign) / kAlign * kAlign) {
    plane_floats_ = stride_ * (size.height + 2);
    std::ptrdiff_t offset = kPlanes * plane_floats_ + kAlign;
    for (int i = 0; i < options.outer_iterations; ++i) {
      const cv::Size level = cv::Size2d(size) * std::pow(double{options.scale_factor}, i);
      if (i > 0 && std::min(level.width, level.height) < kMinSide) break;
      levels_.push_back({level, offset});
      offset += 2 * static_cast<std::ptrdiff_t>(level.area());
    }
    floats_ = offset;
  }

  std::size_t floats() const { return floats_; }
  int levels() const { return static_cast<int>(levels_.size()); }
  cv::Size size(int level) const { return levels_[level].size; }

  Pair images(float* block, int level) const {
    const auto [size, offset] = levels_[level];
    const Image both{block + offset, size.width, size.height, size.width, size.area()};
    return {both.plane(0), both.plane(1)};
  }

  /// The working planes, which all levels share. Each has a margin that is never written, and the
  /// same stride on every level, so what lies left of and above it stays zero.
  struct Planes {
    Flow flow, spare;
    Constancy constancy;
    System system;
  };

  Planes planes(float* block, int level) const {
    const Image all{block + stride_, size(level).width, size(level).height, stride_, plane_floats_};
    int used = 0;
    const auto next = [&] { return all.plane(used++); };
    return {
        {next(), next()},
        {next(), next()},
        {{next(), next()}, next(), next(), next(), next(), next(), next(), next(), next(), next()},
        {next(), next(), next(), next(), next(), next(), next()}};
  }

 private:
  static constexpr int kMinSide = 12;
  static constexpr int kAlign = 16;
  static constexpr int kPlanes = sizeof(Planes) / sizeof(Image);

  struct Level {
    cv::Size size;
    std::ptrdiff_t offset;
  };

  std::ptrdiff_t stride_;
  std::ptrdiff_t plane_floats_;
  std::size_t floats_;
  std::vector<Level> levels_;
};

/// Brox et al. 2004, for any processor. `machine` provides
/// - `zeros(n)`: a block of n floats;
/// - `for_each(size, step)`: runs a step on every pixel;
/// - `solve(system, flow, spare, sweeps)`: red-black SOR, red being where x + y is even. It may
///   swap the two flows.
template <typename Machine>
void compute(Machine& machine, const BroxOptions& options, const View& first, const View& second,
             const View& result) {
  const Layout layout(first.size(), options);
  float* block = machine.zeros(layout.floats());

  const Constancy scratch = layout.planes(block, 0).constancy;
  const Pair raw{scratch.mean, scratch.z};
  machine.for_each(layout.size(0), Load{Intensity(first), Intensity(second), raw});
  machine.for_each(layout.size(0), Smooth{raw, layout.images(block, 0)});
  for (int level = 1; level < layout.levels(); ++level) {
    machine.for_each(layout.size(level),
                     Shrink{layout.images(block, level - 1), layout.images(block, level)});
  }

  Flow coarse = layout.planes(block, layout.levels() - 1).flow;
  for (int level = layout.levels() - 1; level >= 0; --level) {
    const cv::Size size = layout.size(level);
    auto [flow, spare, constancy, system] = layout.planes(block, level);
    machine.for_each(size, Warp{coarse, layout.images(block, level), constancy});
    machine.for_each(size, FirstDerivatives{constancy, flow});
    machine.for_each(size, SecondDerivatives{constancy});
    for (int i = 0; i < options.inner_iterations; ++i) {
      machine.for_each(size, Diffusivity{flow, system, options.alpha});
      machine.for_each(size, Equations{constancy, flow, system, options.gamma});
      machine.solve(system, flow, spare, options.solver_iterations);
    }
    coarse = flow;
  }
  machine.for_each(layout.size(0), Store{coarse, plane_of<float>(result)});
}

}  // namespace kcf::brox
