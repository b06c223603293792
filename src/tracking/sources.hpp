#pragma once

#include <span>
#include <vector>

#include "kcf/frame.hpp"

namespace kcf {

/// Remembers the size and format of each video that has targets, and refuses frames that differ.
class Sources {
 public:
  /// @throws InvalidArgument unless `frame` can be a frame of `source`.
  void check(const Frame& frame, int source) const;

  /// The same for a frame of every source that has targets.
  void check(std::span<const Frame> frames) const;

  /// Makes sure that `join` will not allocate.
  void reserve(int source);

  /// Counts a target in or out. A source without targets takes any frame again.
  void join(const Frame& frame, int source) noexcept;
  void leave(int source) noexcept { --sources_[source].targets; }

 private:
  struct Source {
    cv::Size size;
    PixelFormat format = PixelFormat::bgr8;
    std::size_t targets = 0;
  };

  std::vector<Source> sources_;
};

}  // namespace kcf
