#include "cuda/engine/frame_feeder.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "cuda/engine/kernels.hpp"

namespace kcf::gpu {
namespace {

/// Past either of these, an upload beats kernels reading across the bus.
constexpr std::size_t kMostWindowsAcrossBus = 16;
constexpr std::size_t kMostBytesAcrossBus = std::size_t{4} << 20;

/// Windows are uploaded in parts of about this size, each while the CPU packs the next.
constexpr std::size_t kUploadBytes = std::size_t{4} << 20;

/// Sampling a patch takes the CPU as long as copying so many.
constexpr std::size_t kCopiesPerSampling = 8;

Placement first_window(Operation operation, const Recipe& recipe, const Job& job) {
  const Pose pose = searches(operation) ? search_pose(recipe, job.state, 0, 0) : job.state.pose;
  return placement_of(recipe, job.state, pose);
}

/// The pixels that an operation can read for a job, with an even corner. Sampling repeats the
/// frame's border, so a window outside the frame still needs the nearest pixels.
cv::Rect window_of(Operation operation, const Recipe& recipe, const Job& job, cv::Size frame) {
  const Placement at = first_window(operation, recipe, job);
  const Vec2 across = at.across * (0.5F * kCell * static_cast<float>(recipe.grid.width));
  const Vec2 down = at.down * (0.5F * kCell * static_cast<float>(recipe.grid.height));
  Vec2 half{std::abs(across.x) + std::abs(down.x), std::abs(across.y) + std::abs(down.y)};
  if (searches(operation) && recipe.hypotheses() > 1) {
    // Such a search turns and scales the window, and then samples another about any point of it.
    const float radius =
        2 * std::pow(recipe.pyramid.scale_step, 0.5F * static_cast<float>(recipe.pyramid.scales)) *
        std::hypot(half.x, half.y);
    half = {radius, radius};
  }
  const auto span = [](float centre, float reach, int size) {
    const auto last = static_cast<float>(size - 1);
    return cv::Range(static_cast<int>(clamped(centre - reach - 3, 0, last)) & ~1,
                     static_cast<int>(clamped(centre + reach + 3, 0, last)) + 1);
  };
  const cv::Range x = span(at.centre.x, half.x, frame.width);
  const cv::Range y = span(at.centre.y, half.y, frame.height);
  return {x.start, y.start, x.size(), y.size()};
}

Packing whole(const Frame& frame) { return {frame, {{0, 0}, frame.size()}}; }

cudaPointerAttributes attributes_of(const void* pixels) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pixels), "looking up a frame's memory");
  return attributes;
}

bool is_pageable(const Frame& frame) {
  return std::ranges::any_of(frame.planes(), [](const Frame::Plane& plane) {
    return plane.data != nullptr && attributes_of(plane.data).type == cudaMemoryTypeUnregistered;
  });
}

}  // namespace

void FrameFeeder::require_reachable(const Frame& frame) {
  if (!frame.is_on_device()) return;
  for (const Frame::Plane& plane : frame.planes()) {
    if (plane.data == nullptr) continue;
    const cudaPointerAttributes attributes = attributes_of(plane.data);
    require(attributes.devicePointer != nullptr && attributes.type != cudaMemoryTypeUnregistered,
            "the pointer given to Frame::on_device is not memory that this GPU can read");
  }
}

void FrameFeeder::use(std::span<const Frame> frames, Stream after) {
  frames_.assign(frames.begin(), frames.end());
  if (inputs_.size() < frames.size()) inputs_.resize(frames.size());
  if (after != nullptr) join_(after, queue_.stream());
  has_host_frames_ = false;
  const Frame* last_joined = nullptr;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Frame& frame = frames[i];
    inputs_[i].image = layout_of(frame);
    inputs_[i].window_bytes = 0;
    inputs_[i].where = frame.is_on_device() ? Where::device : Where::host;
    has_host_frames_ |= !frame.is_on_device();
    if (frame.is_on_device() && (!last_joined || last_joined->stream() != frame.stream())) {
      join_(frame.stream(), queue_.stream());
      last_joined = &frame;
    }
  }
  if (after != nullptr && has_host_frames_ && !is_idle(after)) await_host_frames(after);
  for (int i = 0; i < std::ssize(frames_); ++i) {
    if (has_levels(frames_[i].format())) measure_levels(i);
  }
}

/// The processor that can read the frame without waiting does it.
void FrameFeeder::measure_levels(int frame) {
  ImageView& image = inputs_[frame].image;
  if (is_only_on_host(frame)) {
    image = view_of(frames_[frame]);
    return;
  }
  levels_.reserve(frames_.size());
  launch_levels(whole_image(frame), levels_.data() + frame, queue_.stream());
  queue_.note_work();
  image.device_levels = levels_.data() + frame;
}

/// The work on `after` may still write them. A copy from page-locked memory waits its turn on the
/// GPU, but the CPU reads any other at once.
void FrameFeeder::await_host_frames(Stream after) {
  for (int i = 0; i < std::ssize(frames_); ++i) {
    if (inputs_[i].where != Where::host) continue;
    if (is_pageable(frames_[i])) return wait_until_idle(after);
    copy(i);
  }
}

void FrameFeeder::sample_large_windows() {
  most_window_bytes_ = kCopiesPerSampling * recipe_.grid.pixels() * sizeof(Pixel);
}

bool FrameFeeder::is_only_on_host(int frame) const { return inputs_[frame].where == Where::host; }

ImageView FrameFeeder::whole_image(int frame) {
  if (inputs_[frame].where == Where::host) copy(frame);
  if (inputs_[frame].where == Where::device) queue_.note_borrowed_read();
  return inputs_[frame].image;
}

Packing FrameFeeder::window(Operation operation, const Job& job) const {
  const Frame& frame = frames_[job.frame];
  return {frame, window_of(operation, recipe_, job, frame.size())};
}

void FrameFeeder::prepare(Operation operation, JobList jobs) {
  if (!has_host_frames_) return;
  // The network looks further than the filter, and takes its fill colour from the whole frame.
  const bool needs_whole = recipe_.has_network() && operation != Operation::probe;
  for (const Job* job : jobs) {
    if (!is_only_on_host(job->frame)) continue;
    std::size_t& bytes = inputs_[job->frame].window_bytes;
    bytes += std::min(window(operation, *job).bytes(), most_window_bytes_);
    if (needs_whole || bytes > whole(frames_[job->frame]).bytes()) copy(job->frame);
  }
}

void FrameFeeder::feed(Operation operation, std::span<Slot> slots) {
  windows_.clear();
  std::size_t bytes = 0;
  bool samples = false;
  for (Slot& slot : slots) {
    Job& job = slot.job;
    if (!is_only_on_host(job.frame)) {
      job.image = whole_image(job.frame);
    } else if (const Packing own = window(operation, job); own.bytes() <= most_window_bytes_) {
      windows_.push_back({own, bytes, &job});
      bytes += own.bytes();
    } else {
      auto* patch = queue_.take<Pixel>(recipe_.grid.pixels());
      sampler_.add(host_image(job.frame), first_window(operation, recipe_, job), recipe_.grid,
                   patch);
      job.sampled = patch;
      samples = true;
    }
  }
  if (samples) sampler_.finish();
  if (windows_.empty()) return;
  auto* staged = queue_.take<std::uint8_t>(bytes);
  if (windows_.size() > kMostWindowsAcrossBus || bytes > kMostBytesAcrossBus) {
    return upload_windows(staged, bytes);
  }
  for (const auto& [packing, offset, job] : windows_) {
    job->image = packing.fill(staged + offset, host_image(job->frame), stream_rows);
  }
}

void FrameFeeder::upload_windows(std::uint8_t* staged, std::size_t bytes) {
  uploaded_.reserve(bytes);
  std::uint8_t* on_device = uploaded_.data();
  for (auto first = windows_.begin(); first != windows_.end();) {
    const auto end = std::ranges::lower_bound(first, windows_.end(), first->offset + kUploadBytes,
                                              {}, &Window::offset);
    run_tasks(static_cast<int>(end - first), threads_, [&](int i) {
      const auto& [packing, offset, job] = first[i];
      job->image = packing.fill(on_device + offset, host_image(job->frame),
                                [&](const Rows& rows, const std::uint8_t* to) {
                                  stream_rows(rows, staged + (to - on_device));
                                });
    });
    check(cudaMemcpyAsync(on_device + first->offset, staged + first->offset,
                          (end == windows_.end() ? bytes : end->offset) - first->offset,
                          cudaMemcpyDefault, queue_.stream()),
          "uploading search windows");
    first = end;
  }
}

void FrameFeeder::copy(int frame) {
  Input& input = inputs_[frame];
  const Packing packing = whole(frames_[frame]);
  input.copy.reserve(packing.bytes());
  queue_.note_borrowed_read();
  queue_.note_work();
  input.image =
      packing.fill(input.copy.data(), input.image, [&](const Rows& rows, std::uint8_t* to) {
        check(cudaMemcpy2DAsync(to, rows.pitch(), rows.from, rows.from_pitch, rows.bytes,
                                rows.count, cudaMemcpyDefault, queue_.stream()),
              "copying a frame");
      });
  input.where = Where::copy;
}

}  // namespace kcf::gpu
