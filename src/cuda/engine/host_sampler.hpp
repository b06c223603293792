#pragma once

#include <vector>

#include "core/parallel.hpp"
#include "engine/engine.hpp"

namespace kcf::gpu {

/// Samples frames that are only on the host. It gathers the patches, so that threads share them.
class HostSampler {
 public:
  HostSampler(SampleOnHost* sample, int threads) : sample_(sample), threads_(threads) {}

  void add(const ImageView& image, const Placement& place, Grid grid, Pixel* pixels) {
    patches_.push_back({image, place, grid, pixels});
  }

  /// Writes all that were added.
  void finish() {
    run_tasks(static_cast<int>(patches_.size()), threads_, [&](int i) {
      const auto& [image, place, grid, pixels] = patches_[i];
      sample_(image, place, grid, pixels);
    });
    clear();
  }

  void clear() noexcept { patches_.clear(); }

 private:
  struct Pending {
    ImageView image;
    Placement place;
    Grid grid;
    Pixel* pixels;
  };

  SampleOnHost* sample_;
  int threads_;
  std::vector<Pending> patches_;
};

}  // namespace kcf::gpu
