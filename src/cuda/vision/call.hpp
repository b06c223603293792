#pragma once

#include <cstddef>
#include <vector>

#include "cuda/core/runtime.hpp"
#include "cuda/core/warp.hpp"
#include "kcf/suppression.hpp"
#include "kcf/view.hpp"

namespace kcf::gpu {

/// How many groups of `size` hold `count`.
constexpr int groups_of(int size, int count) { return (count + size - 1) / size; }

/// The GPU that was current when an operator was made, and the memory that stands in for the host
/// views of its calls.
struct Station {
  Station();

  int device = 0;
  Context context;
  int multiprocessors = 0;
  std::vector<Buffer<std::byte>> stand_ins;
};

/// One call of an operator. It turns each view into one in device memory, on the station's GPU.
class Call {
 public:
  Call(Station& station, Stream stream);

  /// `view`, or for a host view a copy that is made on the stream.
  View input(const View& view);

  /// `view`, or for a host view memory that `finish` copies back.
  View output(const View& view);
  DetectionList output(const DetectionList& list);

  /// Reports a launch that failed. If any view was in host memory, copies back and waits.
  void finish(const char* doing);

 private:
  View stand_in(const View& view);
  void copy(const View& from, const View& to) const;

  Station& station_;
  DeviceScope scope_;
  Stream stream_;
  std::size_t used_ = 0;
  std::vector<std::pair<View, View>> copies_back_;
};

}  // namespace kcf::gpu
