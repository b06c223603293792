#pragma once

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

}  // namespace kcf::gpu
