#include "cuda/engine/queue.hpp"

#include <atomic>

#include "core/parallel.hpp"

namespace kcf::gpu {

void Queue::reserve(std::size_t bytes) {
  if (bytes <= memory_.capacity()) return;
  // What was taken of the old memory stays valid.
  memory_.reserve(bytes);
  used_ = 0;
}

void* Queue::take_bytes(std::size_t bytes) {
  bytes = (bytes + alignof(Slot) - 1) / alignof(Slot) * alignof(Slot);
  reserve(used_ + bytes);
  return memory_.data() + std::exchange(used_, used_ + bytes);
}

void Queue::note_launch(std::span<Slot> slots, JobList jobs) {
  launches_.push_back({slots, jobs});
  ends_with_slots_ = true;
}

void Queue::wait() {
  await_work();
  make_copies(copies_.size());
  clear();
}

void Queue::make_copies(std::size_t count) {
  constexpr std::size_t kTaskBytes = std::size_t{64} << 10;
  const std::span first = std::span(copies_).first(count);
  std::size_t all_bytes = 0;
  for (const Copy& copy : first) all_bytes += copy.bytes;
  const std::size_t tasks = std::min(all_bytes / kTaskBytes + 1, count);
  run_tasks(static_cast<int>(tasks), threads_, [&](int task) {
    for (std::size_t i = task * count / tasks; i < (task + 1) * count / tasks; ++i)
      std::memcpy(first[i].to, first[i].from, first[i].bytes);
  });
  copies_.erase(copies_.begin(), copies_.begin() + std::ssize(first));
  marked_.reset();
}

void Queue::mark() {
  mark_.record(stream_);
  marked_ = copies_.size();
}

void Queue::wait_for_mark() {
  if (!marked_) return;
  const Backoff backoff;
  while (!is_done(cudaEventQuery(mark_))) backoff.pause();
  make_copies(*marked_);
}

void Queue::await_outcomes() {
  const Backoff backoff;
  for (const auto& [slots, jobs] : launches_) {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (i + kJobsAhead < jobs.size()) {
        prefetch(slots[i + kJobsAhead]);
        prefetch(*jobs[i + kJobsAhead]);
      }
      await(slots[i], backoff);
      if (!jobs.empty()) jobs[i]->take_outcome(slots[i].job);
    }
  }
}

void Queue::await_work() {
  await_outcomes();
  const Backoff backoff;
  while (!ends_with_slots_ && !is_idle(stream_)) backoff.pause();
  launches_.clear();
  ends_with_slots_ = true;
  borrows_ = false;
}

/// Asking the driver takes longer than reading the flag, so it is asked only in a long wait, which
/// still notices a kernel that failed.
void Queue::await(Slot& slot, const Backoff& backoff) const {
  const std::atomic_ref<int> finished(slot.finished);
  while (finished.load(std::memory_order_acquire) == 0) {
    if (backoff.pause()) is_idle(stream_);
  }
}

void Queue::abandon() noexcept {
  const Backoff backoff;
  while (cudaStreamQuery(stream_) == cudaErrorNotReady) backoff.pause();
  clear();
}

void Queue::clear() noexcept {
  launches_.clear();
  copies_.clear();
  marked_.reset();
  used_ = 0;
  ends_with_slots_ = true;
  borrows_ = false;
}

}  // namespace kcf::gpu
