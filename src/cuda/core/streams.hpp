#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "cuda/core/runtime.hpp"

namespace kcf::gpu {

/// Owns a stream that does not wait for the default one.
class OwnStream {
 public:
  OwnStream() {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;
  ~OwnStream() { cudaStreamDestroy(stream_); }

  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

/// Owns an event that takes no time stamps.
class OwnEvent {
 public:
  OwnEvent() {
    check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "creating an event");
  }
  OwnEvent(const OwnEvent&) = delete;
  OwnEvent& operator=(const OwnEvent&) = delete;
  ~OwnEvent() { cudaEventDestroy(event_); }

  void record(cudaStream_t stream) const {
    check(cudaEventRecord(event_, stream), "marking a stream");
  }

  operator cudaEvent_t() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

/// Orders one stream after another.
class StreamJoin {
 public:
  /// Makes later work on `then` wait for what is now queued on `first`. The host does not wait.
  void operator()(cudaStream_t first, cudaStream_t then) const {
    event_.record(first);
    check(cudaStreamWaitEvent(then, event_), "ordering two streams");
  }

 private:
  OwnEvent event_;
};

/// Whether a query found its work done.
/// @throws Error if some of it failed.
inline bool is_done(cudaError_t status) {
  if (status != cudaErrorNotReady) check(status, "running its work");
  return status == cudaSuccess;
}

inline bool is_idle(cudaStream_t stream) { return is_done(cudaStreamQuery(stream)); }

/// Paces one wait for the GPU. It spins at first, since waking a thread takes as long as a short
/// step, and then sleeps for a small share of the time that it has waited.
class Backoff {
 public:
  /// Returns whether it slept.
  bool pause() const {
    using namespace std::chrono_literals;
    const Clock::duration waited = Clock::now() - start_;
    if (waited < 2ms) return false;
    std::this_thread::sleep_for(std::min<Clock::duration>(waited / 128, 1ms));
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

inline void wait_until_idle(cudaStream_t stream) {
  const Backoff backoff;
  while (!is_idle(stream)) backoff.pause();
}

}  // namespace kcf::gpu
