#pragma once

#include <xnnpack.h>

#include <cstdint>
#include <limits>
#include <list>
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

/// Layers that XNNPACK runs on the calling thread. Each of the calls before `finish` adds one.
class Graph {
 public:
  /// Square planes, stored by row, column and channel.
  struct Value {
    std::uint32_t id;
    int side;
    int channels;
  };

  /// @throws Unavailable if XNNPACK does not run on this processor.
  Graph();

  /// `data`, like a layer's `result`, is a `graph_buffer` that outlives the graph.
  Value input(float* data, int side, int channels);

  Value convolve(Value in, const Convolution& layer, Bounds bounds = {}, float* result = nullptr);
  Value hard_swish(Value in);
  Value sigmoid(Value in);
  Value mean(Value in);
  Value add(Value a, Value b, float* result = nullptr);

  /// `factors` has one for each channel.
  Value scale(Value in, Value factors);

  void finish();
  void run();

 private:
  Value value(int side, int channels, float* data = nullptr,
              std::uint32_t role = XNN_VALUE_FLAG_EXTERNAL_OUTPUT);
  std::uint32_t constant(std::vector<float> values, const std::vector<std::size_t>& shape);

  std::unique_ptr<xnn_subgraph, decltype(&xnn_delete_subgraph)> layers_;
  std::unique_ptr<xnn_runtime, decltype(&xnn_delete_runtime)> runtime_;
  std::vector<xnn_external_value> buffers_;
  std::list<std::vector<float>> constants_;
};

}  // namespace kcf::network
