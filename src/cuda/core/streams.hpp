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

/// Orders one stream after another.
class StreamJoin {
 public:
  StreamJoin() {
    check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "creating an event");
  }
  StreamJoin(const StreamJoin&) = delete;
  StreamJoin& operator=(const StreamJoin&) = delete;
  ~StreamJoin() { cudaEventDestroy(event_); }

  /// Makes later work on `then` wait for what is now queued on `first`. The host does not wait.
  void operator()(cudaStream_t first, cudaStream_t then) const {
    check(cudaEventRecord(event_, first), "marking a stream");
    check(cudaStreamWaitEvent(then, event_), "ordering two streams");
  }

 private:
  cudaEvent_t event_ = nullptr;
};

/// Whether all that was queued on `stream` is done.
/// @throws Error if some of it failed.
inline bool is_idle(cudaStream_t stream) {
  const cudaError_t status = cudaStreamQuery(stream);
  if (status != cudaErrorNotReady) check(status, "running its work");
  return status == cudaSuccess;
}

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
