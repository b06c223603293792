#pragma once

#include <xnnpack.h>

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "network/model.hpp"

namespace kcf::network {

/// The bounds that a layer clamps its result to.
struct Bounds {
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};
constexpr Bounds kRelu{.low = 0};
constexpr Bounds kRelu6{0, 6};

/// Memory for `count` floats that a graph reads or writes. XNNPACK may read a little past them.
inline std::vector<float> graph_buffer(int count) {
  return std::vector<float>(count + XNN_EXTRA_BYTES / sizeof(float));
}

/// Layers that run in turn on the calling thread. Each call but `run` adds one.
class Graph {
 public:
  /// Square planes, stored by row, column and channel. Once no `Value` refers to their memory,
  /// later layers use it again, which keeps it in the caches.
  struct Value {
    float* data;
    int side;
    int channels;
    std::shared_ptr<std::vector<float>> memory;
  };

  /// @throws Unavailable if XNNPACK does not run on this processor.
  Graph();

  /// `data`, like a layer's `result`, is a `graph_buffer` that outlives the graph.
  Value input(float* data, int side, int channels) { return value(side, channels, data); }

  Value convolve(const Value& in, const Convolution& layer, Bounds bounds = {},
                 float* result = nullptr);
  Value hard_swish(const Value& in);
  Value sigmoid(const Value& in);
  Value mean(const Value& in);
  Value add(const Value& a, const Value& b, float* result = nullptr);

  /// `factors` has one for each channel.
  Value scale(const Value& in, const Value& factors);

  void run() const;

 private:
  Value value(int side, int channels, float* data = nullptr);

  std::vector<std::function<void()>> steps_;
  std::vector<std::shared_ptr<std::vector<float>>> memory_;
};

}  // namespace kcf::network
