#include "cuda/tracking/frame_feeder.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/pixel_format.hpp"
#include "core/text.hpp"
#include "cuda/tracking/kernels.hpp"

namespace kcf::gpu {
namespace {

/// Past either of these, an upload beats kernels reading across the bus.
constexpr std::size_t kMaxWindows = 16;
constexpr std::size_t kMaxWindowBytes = std::size_t{4} << 20;

/// The pixels that an operation can read for a job, with an even corner. Sampling repeats the
/// frame's border, so a window outside the frame still needs the nearest pixels.
cv::Rect window_of(Operation operation, const Recipe& recipe, const Job& job, cv::Size frame) {
  const Pose pose = searches(operation) ? search_pose(recipe, job.state, 0, 0) : job.state.pose;
  const Placement at = placement_of(recipe, job.state, pose);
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

constexpr int kLineBytes = 64;

/// The rows of one plane that are copied.
struct Rows {
  const std::uint8_t* from;
  int from_pitch;
  int bytes;
  int count;

  /// In the copy, each row starts a cache line.
  int pitch() const { return (bytes + kLineBytes - 1) / kLineBytes * kLineBytes; }
  std::size_t size() const { return static_cast<std::size_t>(pitch()) * count; }
};

/// How a part of a frame is packed into one buffer: its planes, one after another.
class Packing {
 public:
  Packing(const Frame& frame, cv::Rect area) : area_(area), format_(frame.format()) {
    const ImageView image = layout_of(frame);
    for (int i = 0; i < plane_count(format_); ++i) {
      const PlaneShape shape = plane_shape(format_, i);
      const int offset = shape.rows(area.y) * image.pitches[i] + shape.row_bytes(area.x);
      planes_[i] = {image.planes[i] + offset, image.pitches[i], shape.row_bytes(area.width),
                    shape.rows(area.height)};
    }
  }

  std::size_t bytes() const { return planes_[0].size() + planes_[1].size() + planes_[2].size(); }

  /// Fills `to` by calls of `copy(rows, to)`, and returns a view of it with the levels of `source`.
  template <typename Copy>
  ImageView fill(std::uint8_t* to, const ImageView& source, const Copy& copy) const {
    ImageView image = source;
    image.left = area_.x;
    image.top = area_.y;
    image.right = area_.br().x - 1;
    image.bottom = area_.br().y - 1;
    for (int i = 0; i < plane_count(format_); ++i) {
      copy(planes_[i], to);
      image.planes[i] = to;
      image.pitches[i] = planes_[i].pitch();
      to += planes_[i].size();
    }
    return image;
  }

 private:
  cv::Rect area_;
  PixelFormat format_;
  std::array<Rows, 3> planes_{};
};

Packing whole(const Frame& frame) { return {frame, {{0, 0}, frame.size()}}; }

/// Copies past the CPU's caches, from which the GPU would have to snoop each line.
void stream_rows(const Rows& rows, std::uint8_t* to) {
  constexpr int kRowsAhead = 8;
  const auto stream_line = [](const std::uint8_t* from, std::uint8_t* line) {
#ifdef __SSE2__
    for (int i = 0; i < kLineBytes; i += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(line + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
    }
#else
    std::memcpy(line, from, kLineBytes);
#endif
  };
  std::array<std::uint8_t, kLineBytes> tail{};
  const std::uint8_t* from = rows.from;
  for (int y = 0; y < rows.count; ++y, from += rows.from_pitch) {
    for (int i = 0; i < rows.bytes; i += kLineBytes, to += kLineBytes) {
      // Short rows far apart defeat the processor's own prefetching.
      if (y + kRowsAhead < rows.count) __builtin_prefetch(from + kRowsAhead * rows.from_pitch + i);
      const bool whole = i + kLineBytes <= rows.bytes;
      if (!whole) std::memcpy(tail.data(), from + i, rows.bytes - i);
      stream_line(whole ? from + i : tail.data(), to);
    }
  }
#ifdef __SSE2__
  _mm_sfence();
#endif
}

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

void FrameFeeder::keep(int frame) {
  if (inputs_[frame].where == Where::device) copy(frame);
}

bool FrameFeeder::is_only_on_host(int frame) const { return inputs_[frame].where == Where::host; }

ImageView FrameFeeder::whole_image(int frame) {
  if (inputs_[frame].where == Where::host) copy(frame);
  if (inputs_[frame].where == Where::device) queue_.note_borrowed_read();
  return inputs_[frame].image;
}

void FrameFeeder::prepare(Operation operation, JobList jobs) {
  if (!has_host_frames_ || windows_suffice(operation, jobs)) return;
  for (const Job* job : jobs) whole_image(job->frame);
}

ImageView FrameFeeder::image_for(Operation operation, const Job& job) {
  if (!is_only_on_host(job.frame)) return whole_image(job.frame);
  const Frame& frame = frames_[job.frame];
  const Packing window(frame, window_of(operation, recipe_, job, frame.size()));
  return window.fill(queue_.take<std::uint8_t>(window.bytes()), host_image(job.frame), stream_rows);
}

bool FrameFeeder::windows_suffice(Operation operation, JobList jobs) const {
  if (jobs.size() > kMaxWindows) return false;
  // The network looks further than the filter, and takes its fill colour from the whole frame.
  if (recipe_.has_network() && operation != Operation::probe) return false;
  std::size_t window_bytes = 0;
  std::size_t frame_bytes = 0;
  for (int i = 0; i < std::ssize(frames_); ++i) {
    if (is_only_on_host(i)) frame_bytes += whole(frames_[i]).bytes();
  }
  for (const Job* job : jobs) {
    if (!is_only_on_host(job->frame)) continue;
    const Frame& frame = frames_[job->frame];
    window_bytes += Packing(frame, window_of(operation, recipe_, *job, frame.size())).bytes();
  }
  return window_bytes <= std::min(frame_bytes, kMaxWindowBytes);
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
