#pragma once

#include <vector>

#include "kcf/frame.hpp"

namespace kcf {

class Archive;

constexpr int kMaxSources = 65536;

/// @throws InvalidArgument unless a source may have that number.
void check_source(int source);

/// Remembers the size and format of each video that has targets, and refuses frames that differ.
class Sources {
 public:
  /// @throws InvalidArgument unless `frame` can be a frame of `source`.
  void check(const Frame& frame, int source) const;

  /// One more than the highest number so far.
  int size() const { return static_cast<int>(sources_.size()); }

  bool has_targets(int source) const { return source < size() && sources_[source].targets > 0; }

  /// Makes sure that `join` will not allocate.
  void reserve(int source);

  /// Counts a target in or out. A source without targets takes any frame again.
  void join(const Frame& frame, int source) noexcept;
  void leave(int source) noexcept { --sources_[source].targets; }

  /// Saves the size and format of a target's source, or loads them and counts the target in.
  void transfer(const Archive& archive, int source);

 private:
  struct Source {
    cv::Size size;
    PixelFormat format = PixelFormat::bgr8;
    std::size_t targets = 0;
  };

  std::vector<Source> sources_;
};

}  // namespace kcf
