#include "network/module/graph.hpp"

#include <new>

#include "core/text.hpp"

namespace kcf::network {
namespace {

constexpr std::uint32_t kMostBuffers = 8;
constexpr Bounds kUnbounded;

void check(xnn_status status) {
  if (status == xnn_status_success) return;
  if (status == xnn_status_out_of_memory) throw std::bad_alloc();
  if (status == xnn_status_unsupported_hardware) {
    throw Unavailable("XNNPACK, which runs the network, does not support this processor");
  }
  throw Error(text("XNNPACK failed with status ", status));
}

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

}  // namespace

Graph::Graph() : layers_(nullptr, xnn_delete_subgraph), runtime_(nullptr, xnn_delete_runtime) {
  static const xnn_status started = xnn_initialize(nullptr);
  check(started);
  xnn_subgraph_t layers = nullptr;
  check(xnn_create_subgraph(kMostBuffers, 0, &layers));
  layers_.reset(layers);
}

Graph::Value Graph::value(int side, int channels, float* data, std::uint32_t role) {
  const auto extent = static_cast<std::size_t>(side);
  const std::array<std::size_t, 4> shape{1, extent, extent, static_cast<std::size_t>(channels)};
  const bool is_buffer = data != nullptr;
  std::uint32_t id = 0;
  check(xnn_define_tensor_value(layers_.get(), xnn_datatype_fp32, shape.size(), shape.data(),
                                nullptr, is_buffer ? buffers_.size() : XNN_INVALID_VALUE_ID,
                                is_buffer ? role : 0, &id));
  if (is_buffer) buffers_.push_back({id, data});
  return {id, side, channels};
}

std::uint32_t Graph::constant(std::vector<float> values, const std::vector<std::size_t>& shape) {
  std::uint32_t id = 0;
  check(xnn_define_tensor_value(layers_.get(), xnn_datatype_fp32, shape.size(), shape.data(),
                                constants_.emplace_back(std::move(values)).data(),
                                XNN_INVALID_VALUE_ID, 0, &id));
  return id;
}

Graph::Value Graph::input(float* data, int side, int channels) {
  return value(side, channels, data, XNN_VALUE_FLAG_EXTERNAL_INPUT);
}

Graph::Value Graph::convolve(Value in, const Convolution& layer, Bounds bounds, float* result) {
  const int pad = (layer.kernel - 1) / 2;
  const Value out =
      value((in.side + 2 * pad - layer.kernel) / layer.stride + 1, layer.outputs, result);
  const std::size_t kernel = layer.kernel;
  const std::size_t inputs = layer.inputs;
  const std::size_t outputs = layer.outputs;
  const std::uint32_t bias = constant(layer.bias, {outputs});
  if (inputs == 1) {
    const std::uint32_t weights = constant(reordered(layer), {1, kernel, kernel, outputs});
    check(xnn_define_depthwise_convolution_2d(
        layers_.get(), pad, pad, pad, pad, kernel, kernel, layer.stride, layer.stride, 1, 1, 1,
        outputs, bounds.low, bounds.high, in.id, weights, bias, out.id, 0));
  } else {
    const std::uint32_t weights = constant(reordered(layer), {outputs, kernel, kernel, inputs});
    check(xnn_define_convolution_2d(layers_.get(), pad, pad, pad, pad, kernel, kernel, layer.stride,
                                    layer.stride, 1, 1, 1, inputs, outputs, bounds.low, bounds.high,
                                    in.id, weights, bias, out.id, 0));
  }
  return out;
}

Graph::Value Graph::hard_swish(Value in) {
  const Value out = value(in.side, in.channels);
  check(xnn_define_hardswish(layers_.get(), in.id, out.id, 0));
  return out;
}

Graph::Value Graph::sigmoid(Value in) {
  const Value out = value(in.side, in.channels);
  check(xnn_define_sigmoid(layers_.get(), in.id, out.id, 0));
  return out;
}

Graph::Value Graph::mean(Value in) {
  const Value out = value(1, in.channels);
  check(xnn_define_global_average_pooling_2d(layers_.get(), kUnbounded.low, kUnbounded.high, in.id,
                                             out.id, 0));
  return out;
}

Graph::Value Graph::add(Value a, Value b, float* result) {
  const Value out = value(a.side, a.channels, result);
  check(xnn_define_add2(layers_.get(), kUnbounded.low, kUnbounded.high, a.id, b.id, out.id, 0));
  return out;
}

Graph::Value Graph::scale(Value in, Value factors) {
  const Value out = value(in.side, in.channels);
  check(xnn_define_multiply2(layers_.get(), kUnbounded.low, kUnbounded.high, in.id, factors.id,
                             out.id, 0));
  return out;
}

void Graph::finish() {
  xnn_runtime_t runtime = nullptr;
  check(xnn_create_runtime_v2(layers_.get(), nullptr, 0, &runtime));
  runtime_.reset(runtime);
  layers_.reset();
  check(xnn_setup_runtime(runtime, buffers_.size(), buffers_.data()));
}

void Graph::run() { check(xnn_invoke_runtime(runtime_.get())); }

}  // namespace kcf::network
