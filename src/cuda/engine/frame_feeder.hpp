#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cuda/engine/host_sampler.hpp"
#include "cuda/engine/packing.hpp"
#include "cuda/engine/queue.hpp"

namespace kcf::gpu {

/// Brings frames within the GPU's reach. Of a host frame, jobs get only their windows, unless those
/// add up to more than the frame. Kernels read a few from mapped memory, and more are uploaded.
/// The CPU samples a large window sooner than it could send it.
class FrameFeeder {
 public:
  FrameFeeder(const Recipe& recipe, int threads, Queue& queue, HostSampler& sampler)
      : recipe_(recipe), threads_(threads), queue_(queue), sampler_(sampler) {}

  /// Lets jobs bring their windows as `sampled`.
  void sample_large_windows();

  /// @throws InvalidArgument if a frame that is said to be on the device is not.
  static void require_reachable(const Frame& frame);

  /// As `Engine::use_frames`.
  void use(std::span<const Frame> frames, Stream after);

  bool is_only_on_host(int frame) const;

  /// A frame that is only on the host, for the CPU to sample.
  const ImageView& host_image(int frame) const { return inputs_[frame].image; }

  /// All of a frame, for the work that is queued next.
  ImageView whole_image(int frame);

  /// Uploads the frames that a list needs whole. `feed` then gives each of its jobs an image.
  void prepare(Operation operation, JobList jobs);
  void feed(Operation operation, std::span<Slot> slots);

 private:
  /// Where a frame's pixels are read from: the caller's memory of either kind, or our copy.
  enum class Where { host, device, copy };

  struct Input {
    Where where = Where::host;
    ImageView image{};
    Buffer<std::uint8_t> copy;
    std::size_t window_bytes = 0;  ///< Of the windows that were asked of it.
  };

  struct Window {
    Packing packing;
    std::size_t offset;  ///< Among the windows of a launch.
    Job* job;
  };

  void await_host_frames(Stream after);
  void measure_levels(int frame);
  Packing window(Operation operation, const Job& job) const;
  void upload_windows(std::uint8_t* staged, std::size_t bytes);
  void copy(int frame);

  Recipe recipe_;
  int threads_;  ///< That pack windows.
  Queue& queue_;
  HostSampler& sampler_;
  std::size_t most_window_bytes_ = SIZE_MAX;  ///< Of one that is sent as it is.
  StreamJoin join_;
  std::vector<Frame> frames_;
  std::vector<Input> inputs_;  ///< One for each frame, and those of longer lists before.
  Buffer<Levels> levels_;      ///< Of the 16-bit frames that the GPU measures.
  std::vector<Window> windows_;
  Buffer<std::uint8_t> uploaded_;  ///< The windows of the last launch.
  bool has_host_frames_ = false;
};

}  // namespace kcf::gpu
