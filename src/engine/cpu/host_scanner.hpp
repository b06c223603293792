#pragma once

#include <memory>

#include "engine/engine.hpp"
#include "vision/cascade/scaled_cascade.hpp"
#include "vision/engines.hpp"

namespace kcf {

/// Runs a cascade over images in host memory, on one thread.
class HostScanner {
 public:
  void load(const ScaledCascade& cascade) {
    if (!engine_) {
      engine_ = make_cpu_cascade({}, {.max_overlap = Proposals::kMaxOverlap, .threads = 1});
    }
    engine_->load(cascade, nullptr);
  }

  /// `image` is the pixels or the integral channels of a patch of `grid`.
  Proposals scan(const View& image, Grid grid) {
    Proposals found;
    engine_->detect(image, {cv::Rect({}, size_of(grid))}, found.list(View::on_host), nullptr);
    return found;
  }

 private:
  std::unique_ptr<CascadeEngine> engine_;
};

}  // namespace kcf
