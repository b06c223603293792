#pragma once

#include <algorithm>
#include <utility>

#include "engine/engine.hpp"

namespace kcf {

/// Memory for the patches of one list after another.
class Canvas {
 public:
  explicit Canvas(Engine& engine) : engine_(engine) {}

  /// An engine keeps what was outgrown, so this at least doubles.
  void reserve(std::size_t pixels) {
    if (pixels <= capacity_) return;
    pixels = std::max(pixels, 2 * capacity_);
    pixels_ = engine_.make_canvas(pixels);
    capacity_ = pixels;
  }

  /// Gives memory to the jobs that have none. It is theirs until the next call.
  void lay_out(std::span<SampleJob> jobs) {
    std::size_t count = 0;
    for (const SampleJob& job : jobs) count += job.pixels == nullptr ? job.patch.grid.pixels() : 0;
    reserve(count);
    for (Pixel* next = pixels_; SampleJob & job : jobs) {
      if (job.pixels == nullptr) job.pixels = std::exchange(next, next + job.patch.grid.pixels());
    }
  }

 private:
  Engine& engine_;
  Pixel* pixels_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace kcf
