#include "cuda/tracking/frame_feeder.hpp"

#include <algorithm>
#include <cstring>

#include "core/pixel_format.hpp"
#include "core/text.hpp"

namespace kcf::gpu {
namespace {

/// Past either of these, an upload beats kernels reading across the bus.
constexpr std::size_t kMaxWindows = 16;
constexpr std::size_t kMaxWindowBytes = std::size_t{4} << 20;

/// The pixels that a job's step can read, with an even corner. Sampling repeats the frame's border,
/// so a window outside the frame still needs the nearest pixels.
cv::Rect window_of(const Recipe& recipe, const Job& job, cv::Size frame) {
  const Placement at = placement_of(recipe, job.state, search_pose(recipe, job.state, 0, 0));
  const Vec2 across = at.across * (0.5F * kCell * static_cast<float>(recipe.grid.width));
  const Vec2 down = at.down * (0.5F * kCell * static_cast<float>(recipe.grid.height));
  Vec2 half{std::abs(across.x) + std::abs(down.x), std::abs(across.y) + std::abs(down.y)};
  if (recipe.hypotheses() > 1) {
    // Such a search turns and scales the window, and then samples another about any point of it.
    const float radius = 2 * std::pow(recipe.scale_step, 0.5F * static_cast<float>(recipe.scales)) *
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

/// How a part of a frame is packed into one buffer: its first plane, then any chroma.
struct Packing {
  Packing(const Frame& from, cv::Rect part)
      : frame(from),
        area(part),
        row_bytes(part.width * pixel_bytes(from.format())),
        chroma_bytes(from.chroma() != nullptr ? (part.width + 1) / 2 * 2 : 0) {}

  int chroma_rows() const { return (area.height + 1) / 2; }
  std::size_t first_plane() const { return static_cast<std::size_t>(row_bytes) * area.height; }
  std::size_t bytes() const {
    return first_plane() + static_cast<std::size_t>(chroma_bytes) * chroma_rows();
  }

  /// Fills `to` by calls of `copy(to, from, pitch, row_bytes, rows)`, and returns a view of it.
  template <typename Copy>
  ImageView fill(std::uint8_t* to, const Copy& copy) const {
    const ImageView from = view_of(frame);
    copy(to, from.data + area.y * from.pitch + area.x * pixel_bytes(from.format), from.pitch,
         row_bytes, area.height);
    std::uint8_t* chroma = to + first_plane();
    if (chroma_bytes > 0) {
      copy(chroma, from.chroma + area.y / 2 * from.chroma_pitch + area.x, from.chroma_pitch,
           chroma_bytes, chroma_rows());
    }
    return {to,     chroma,          row_bytes,       chroma_bytes, area.x,
            area.y, area.br().x - 1, area.br().y - 1, from.format};
  }

  const Frame& frame;
  cv::Rect area;
  int row_bytes;
  int chroma_bytes;
};

Packing whole(const Frame& frame) { return {frame, {{0, 0}, frame.size()}}; }

void copy_rows(std::uint8_t* to, const std::uint8_t* from, int pitch, int row_bytes, int rows) {
  constexpr int kRowsAhead = 8;
  for (int y = 0; y < rows; ++y, to += row_bytes, from += pitch) {
    // Short rows far apart defeat the processor's own prefetching.
    for (int i = 0; y + kRowsAhead < rows && i < row_bytes; i += 64) {
      __builtin_prefetch(from + kRowsAhead * pitch + i);
    }
    std::memcpy(to, from, row_bytes);
  }
}

void require_device_memory(const void* pixels) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pixels), "looking up a frame's memory");
  require(attributes.devicePointer != nullptr && attributes.type != cudaMemoryTypeUnregistered,
          "the pointer given to Frame::on_device is not memory that this GPU can read");
}

}  // namespace

void FrameFeeder::feed(std::span<const Frame> frames, std::span<Job> jobs) {
  if (sources_.size() < frames.size()) sources_.resize(frames.size());
  for (Source& source : sources_) source.ready = false;
  last_awaited_ = nullptr;
  const bool by_windows = windows_suffice(frames, jobs);
  std::size_t used = 0;
  for (Job& job : jobs) {
    const Frame& frame = frames[job.source];
    if (by_windows && !frame.is_on_device()) {
      const Packing window(frame, window_of(recipe_, job, frame.size()));
      windows_.reserve(kMaxWindowBytes);
      job.image = window.fill(windows_.data() + used, copy_rows);
      used += window.bytes();
      continue;
    }
    Source& source = sources_[job.source];
    if (!source.ready) {
      if (frame.is_on_device()) wait_for(frame);
      source.image = frame.is_on_device() ? view_of(frame) : upload(frame, source.upload);
      source.ready = true;
    }
    job.image = source.image;
  }
}

bool FrameFeeder::windows_suffice(std::span<const Frame> frames, std::span<const Job> jobs) const {
  if (jobs.size() > kMaxWindows) return false;
  std::size_t window_bytes = 0;
  std::size_t frame_bytes = 0;
  for (const Frame& frame : frames) frame_bytes += frame.is_on_device() ? 0 : whole(frame).bytes();
  for (const Job& job : jobs) {
    const Frame& frame = frames[job.source];
    if (!frame.is_on_device())
      window_bytes += Packing(frame, window_of(recipe_, job, frame.size())).bytes();
  }
  return window_bytes <= std::min(frame_bytes, kMaxWindowBytes);
}

void FrameFeeder::wait_for(const Frame& frame) {
  require_device_memory(frame.data());
  if (frame.chroma() != nullptr) require_device_memory(frame.chroma());
  if (last_awaited_ == nullptr || last_awaited_->stream() != frame.stream())
    join_(frame.stream(), stream_);
  last_awaited_ = &frame;
}

ImageView FrameFeeder::upload(const Frame& frame, Buffer<std::uint8_t>& buffer) const {
  const Packing packing = whole(frame);
  buffer.reserve(packing.bytes());
  return packing.fill(buffer.data(),
                      [&](void* to, const void* from, int pitch, int row_bytes, int rows) {
                        check(cudaMemcpy2DAsync(to, row_bytes, from, pitch, row_bytes, rows,
                                                cudaMemcpyHostToDevice, stream_),
                              "uploading a frame");
                      });
}

}  // namespace kcf::gpu
