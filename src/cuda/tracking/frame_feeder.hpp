#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cuda/tracking/queue.hpp"

namespace kcf::gpu {

/// Brings frames within the GPU's reach. Of host frames, few jobs get only their windows, which
/// kernels read from mapped memory; many get the whole frames, uploaded once.
class FrameFeeder {
 public:
  FrameFeeder(const Recipe& recipe, Queue& queue) : recipe_(recipe), queue_(queue) {}

  /// @throws InvalidArgument if a frame that is said to be on the device is not.
  static void require_reachable(const Frame& frame);

  /// As `Engine::use_frames` and `keep_frame`.
  void use(std::span<const Frame> frames, Stream after);
  void keep(int frame);

  const Frame& frame(int index) const { return frames_[index]; }
  bool is_only_on_host(int frame) const;

  /// A frame that is only on the host, for the CPU to sample.
  const ImageView& host_image(int frame) const { return inputs_[frame].image; }

  /// All of a frame, for the work that is queued next.
  ImageView whole_image(int frame);

  /// Uploads the frames that a list needs whole. `image_for` then serves each of its jobs.
  void prepare(Operation operation, JobList jobs);
  ImageView image_for(Operation operation, const Job& job);

 private:
  /// Where a frame's pixels are read from: the caller's memory of either kind, or our copy.
  enum class Where { host, device, copy };

  struct Input {
    Where where = Where::host;
    ImageView image{};
    Buffer<std::uint8_t> copy;
  };

  void await_host_frames(Stream after);
  void measure_levels(int frame);
  bool windows_suffice(Operation operation, JobList jobs) const;
  void copy(int frame);

  Recipe recipe_;
  Queue& queue_;
  StreamJoin join_;
  std::vector<Frame> frames_;
  std::vector<Input> inputs_;  ///< One for each frame, and those of longer lists before.
  Buffer<Levels> levels_;      ///< Of the 16-bit frames that the GPU measures.
  bool has_host_frames_ = false;
};

}  // namespace kcf::gpu
