#include "network/module/graph.hpp"

#include <algorithm>
#include <array>
#include <new>

#include "core/text.hpp"
#include "network/module/pointwise.hpp"

namespace kcf::network {
namespace {

constexpr std::uint32_t kMostBuffers = 3;

void check(xnn_status status) {
  if (status == xnn_status_success) return;
  if (status == xnn_status_out_of_memory) throw std::bad_alloc();
  if (status == xnn_status_unsupported_hardware) {
    throw Unavailable("XNNPACK, which runs the network, does not support this processor");
  }
  throw Error(text("XNNPACK failed with status ", status));
}

// Newer versions of XNNPACK have one call for each kind of operator, and deprecate the others.
using Id = std::uint32_t;
#ifdef KCF_XNNPACK_GENERIC_OPERATORS
xnn_status define_hard_swish(xnn_subgraph_t graph, Id in, Id out) {
  return xnn_define_unary(graph, xnn_unary_hardswish, nullptr, in, out, 0);
}
xnn_status define_sigmoid(xnn_subgraph_t graph, Id in, Id out) {
  return xnn_define_unary(graph, xnn_unary_sigmoid, nullptr, in, out, 0);
}
xnn_status define_mean(xnn_subgraph_t graph, Id in, Id out) {
  constexpr std::array<std::size_t, 2> kAxes{1, 2};
  return xnn_define_static_reduce(graph, xnn_reduce_mean, kAxes.size(), kAxes.data(), in, out,
                                  XNN_FLAG_KEEP_DIMS);
}
xnn_status define_sum(xnn_subgraph_t graph, Id a, Id b, Id out) {
  return xnn_define_binary(graph, xnn_binary_add, nullptr, a, b, out, 0);
}
xnn_status define_product(xnn_subgraph_t graph, Id a, Id b, Id out) {
  return xnn_define_binary(graph, xnn_binary_multiply, nullptr, a, b, out, 0);
}
#else
constexpr Bounds kUnbounded;
xnn_status define_hard_swish(xnn_subgraph_t graph, Id in, Id out) {
  return xnn_define_hardswish(graph, in, out, 0);
}
xnn_status define_sigmoid(xnn_subgraph_t graph, Id in, Id out) {
  return xnn_define_sigmoid(graph, in, out, 0);
}
xnn_status define_mean(xnn_subgraph_t graph, Id in, Id out) {
  return xnn_define_global_average_pooling_2d(graph, kUnbounded.low, kUnbounded.high, in, out, 0);
}
xnn_status define_sum(xnn_subgraph_t graph, Id a, Id b, Id out) {
  return xnn_define_add2(graph, kUnbounded.low, kUnbounded.high, a, b, out, 0);
}
xnn_status define_product(xnn_subgraph_t graph, Id a, Id b, Id out) {
  return xnn_define_multiply2(graph, kUnbounded.low, kUnbounded.high, a, b, out, 0);
}
#endif

/// The weights as XNNPACK takes them: by output, tap and input, or by tap and output if depthwise.
std::vector<float> reordered(const Convolution& layer) {
  std::vector<float> weights(layer.weights.size());
  for (int output = 0; output < layer.outputs; ++output) {
    for (int tap = 0; tap < layer.taps(); ++tap) {
      for (int input = 0; input < layer.inputs; ++input) {
        const int index = layer.inputs == 1 ? tap * layer.outputs + output
                                            : (output * layer.taps() + tap) * layer.inputs + input;
        weights[index] = layer.weight(output, input, tap);
      }
    }
  }
  return weights;
}

/// The weights as `run_pointwise` takes them.
std::vector<float> transposed(const Convolution& layer) {
  std::vector<float> weights;
  for (int input = 0; input < layer.inputs; ++input) {
    for (int output = 0; output < layer.outputs; ++output) {
      weights.push_back(layer.weight(output, input));
    }
  }
  weights.insert(weights.end(), layer.bias.begin(), layer.bias.end());
  return weights;
}

/// One of XNNPACK's operators, while it is being defined.
class Operator {
 public:
  Operator() {
    xnn_subgraph_t subgraph = nullptr;
    check(xnn_create_subgraph(kMostBuffers, 0, &subgraph));
    subgraph_.reset(subgraph, xnn_delete_subgraph);
  }

  xnn_subgraph_t get() const { return subgraph_.get(); }
  std::uint32_t reads(const Graph::Value& in) { return buffer(in, XNN_VALUE_FLAG_EXTERNAL_INPUT); }
  std::uint32_t writes(const Graph::Value& out) {
    return buffer(out, XNN_VALUE_FLAG_EXTERNAL_OUTPUT);
  }

  /// `values` must last until `finish`.
  std::uint32_t constant(const std::vector<float>& values, const std::vector<std::size_t>& shape) {
    std::uint32_t id = 0;
    check(xnn_define_tensor_value(get(), xnn_datatype_fp32, shape.size(), shape.data(),
                                  values.data(), XNN_INVALID_VALUE_ID, 0, &id));
    return id;
  }

  /// What runs it, given the status of its definition.
  std::function<void()> finish(xnn_status defined) {
    check(defined);
    xnn_runtime_t created = nullptr;
    check(xnn_create_runtime_v2(get(), nullptr, 0, &created));
    const std::shared_ptr<xnn_runtime> runtime(created, xnn_delete_runtime);
    check(xnn_setup_runtime(created, buffers_.size(), buffers_.data()));
    return [runtime] { check(xnn_invoke_runtime(runtime.get())); };
  }

 private:
  std::uint32_t buffer(const Graph::Value& value, std::uint32_t role) {
    const std::size_t side = value.side;
    const std::array<std::size_t, 4> shape{1, side, side, static_cast<std::size_t>(value.channels)};
    std::uint32_t id = 0;
    check(xnn_define_tensor_value(get(), xnn_datatype_fp32, shape.size(), shape.data(), nullptr,
                                  buffers_.size(), role, &id));
    buffers_.push_back({id, value.data});
    return id;
  }

  std::shared_ptr<xnn_subgraph> subgraph_;
  std::vector<xnn_external_value> buffers_;
};

}  // namespace

Graph::Graph() {
  static const xnn_status started = xnn_initialize(nullptr);
  check(started);
}

Graph::Value Graph::value(int side, int channels, float* data) {
  if (data != nullptr) return {data, side, channels, nullptr};
  constexpr std::size_t kCacheLine = 64;
  std::size_t bytes = side * side * channels * sizeof(float) + kCacheLine;
  auto free = std::find_if(memory_.begin(), memory_.end(), [&](const auto& memory) {
    return memory.use_count() == 1 && memory->size() * sizeof(float) >= bytes + XNN_EXTRA_BYTES;
  });
  if (free == memory_.end()) {
    free = memory_.insert(free, std::make_shared<std::vector<float>>(
                                    graph_buffer(static_cast<int>(bytes / sizeof(float)))));
  }
  void* start = (*free)->data();
  return {static_cast<float*>(std::align(kCacheLine, 1, start, bytes)), side, channels, *free};
}

Graph::Value Graph::convolve(const Value& in, const Convolution& layer, Bounds bounds,
                             float* result) {
  const int pad = (layer.kernel - 1) / 2;
  Value out = value((in.side + 2 * pad - layer.kernel) / layer.stride + 1, layer.outputs, result);
  if (const int cells = in.side * in.side; prefers_own_pointwise(layer, cells)) {
    steps_.emplace_back([weights = transposed(layer), from = in.data, to = out.data, cells,
                         inputs = layer.inputs, outputs = layer.outputs, bounds] {
      run_pointwise({from, weights.data(), to, cells, inputs, outputs, bounds.low, bounds.high});
    });
    return out;
  }
  const std::size_t kernel = layer.kernel;
  const std::size_t inputs = layer.inputs;
  const std::size_t outputs = layer.outputs;
  const std::vector<float> weights = reordered(layer);
  Operator op;
  const std::uint32_t bias = op.constant(layer.bias, {outputs});
  if (inputs == 1) {
    steps_.push_back(op.finish(xnn_define_depthwise_convolution_2d(
        op.get(), pad, pad, pad, pad, kernel, kernel, layer.stride, layer.stride, 1, 1, 1, outputs,
        bounds.low, bounds.high, op.reads(in), op.constant(weights, {1, kernel, kernel, outputs}),
        bias, op.writes(out), 0)));
  } else {
    steps_.push_back(op.finish(xnn_define_convolution_2d(
        op.get(), pad, pad, pad, pad, kernel, kernel, layer.stride, layer.stride, 1, 1, 1, inputs,
        outputs, bounds.low, bounds.high, op.reads(in),
        op.constant(weights, {outputs, kernel, kernel, inputs}), bias, op.writes(out), 0)));
  }
  return out;
}

Graph::Value Graph::hard_swish(const Value& in) {
  Value out = value(in.side, in.channels);
  Operator op;
  steps_.push_back(op.finish(define_hard_swish(op.get(), op.reads(in), op.writes(out))));
  return out;
}

Graph::Value Graph::sigmoid(const Value& in) {
  Value out = value(in.side, in.channels);
  Operator op;
  steps_.push_back(op.finish(define_sigmoid(op.get(), op.reads(in), op.writes(out))));
  return out;
}

Graph::Value Graph::mean(const Value& in) {
  Value out = value(1, in.channels);
  Operator op;
  steps_.push_back(op.finish(define_mean(op.get(), op.reads(in), op.writes(out))));
  return out;
}

Graph::Value Graph::add(const Value& a, const Value& b, float* result) {
  Value out = value(a.side, a.channels, result);
  Operator op;
  steps_.push_back(op.finish(define_sum(op.get(), op.reads(a), op.reads(b), op.writes(out))));
  return out;
}

Graph::Value Graph::scale(const Value& in, const Value& factors) {
  Value out = value(in.side, in.channels);
  Operator op;
  steps_.push_back(
      op.finish(define_product(op.get(), op.reads(in), op.reads(factors), op.writes(out))));
  return out;
}

void Graph::run() const {
  for (const auto& step : steps_) step();
}

}  // namespace kcf::network
