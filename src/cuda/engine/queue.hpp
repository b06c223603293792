#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "cuda/core/streams.hpp"
#include "cuda/engine/route.hpp"

namespace kcf::gpu {

/// A job or a slot was last written by another core or by the GPU, so a loop over many asks for
/// each so many turns before it needs it.
constexpr std::size_t kJobsAhead = 6;

template <typename T>
void prefetch(const T& object) {
  for (std::size_t at = 0; at < sizeof(T); at += alignof(Slot))
    __builtin_prefetch(reinterpret_cast<const char*>(&object) + at);
}

/// The engine's stream, with the mapped memory of the work on it and the outputs that are still to
/// come back.
class Queue {
 public:
  /// Up to so many `threads` copy the outputs.
  explicit Queue(int threads) : threads_(threads) {}

  cudaStream_t stream() const { return stream_; }

  /// Makes room for so many bytes to be taken between two waits.
  void reserve(std::size_t bytes);

  /// Mapped memory that is valid until the next wait.
  template <typename T>
  T* take(std::size_t count) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

  /// The same, and the next wait copies it to `to`.
  template <typename T>
  T* take_for(T* to, std::size_t count) {
    T* from = take<T>(count);
    copies_.push_back({from, to, count * sizeof(T)});
    return from;
  }

  /// Says that `slots` were launched last. The next wait gives their outcomes to `jobs`, which may
  /// be empty.
  void note_launch(std::span<Slot> slots, JobList jobs);

  /// Says that other work was queued last.
  void note_work() { ends_with_slots_ = false; }

  /// Says that the queued work reads the caller's pixels.
  void note_borrowed_read() { borrows_ = true; }
  bool borrows() const { return borrows_; }

  /// Waits for the outputs, and delivers them.
  void wait();

  /// Marks the work that is queued so far. `wait_for_mark` delivers its copies, and waits no
  /// longer.
  void mark();
  void wait_for_mark();

  /// Waits for all work, whatever became of it, and drops the outputs.
  void abandon() noexcept;

 private:
  struct Launch {
    std::span<Slot> slots;
    JobList jobs;
  };

  struct Copy {
    const void* from;
    void* to;
    std::size_t bytes;
  };

  void* take_bytes(std::size_t bytes);
  void make_copies(std::size_t count);
  void await_outcomes();
  void await_work();
  void await(Slot& slot, const Backoff& backoff) const;
  void clear() noexcept;

  int threads_;
  OwnStream stream_;
  OwnEvent mark_;
  Buffer<std::byte> memory_{Memory::mapped};
  std::size_t used_ = 0;
  std::vector<Launch> launches_;
  std::vector<Copy> copies_;
  std::optional<std::size_t> marked_;  ///< The copies that can be made after the mark.
  bool ends_with_slots_ = true;
  bool borrows_ = false;
};

}  // namespace kcf::gpu
