#include "cuda/network/weights.hpp"

#include <algorithm>

#include "cuda/core/warp.hpp"

namespace kcf::gpu::network {
namespace {

/// Lays layers out in one run of bytes, and gives the addresses that they will have on the device.
/// Without `device` it only finds the size.
class Packer {
 public:
  explicit Packer(const std::byte* device) : device_(device) {}

  const std::vector<std::byte>& bytes() const { return bytes_; }

  BlockLayers block(const Block& from) {
    return {.expand = from.is_stem() ? stem(from.expand) : pointwise(from.expand),
            .depthwise = depthwise(from.depthwise),
            .gate = from.excitation ? gate(*from.excitation) : Gate(),
            .project = pointwise(from.project),
            .inputs = from.expand.inputs,
            .width = from.expand.outputs,
            .outputs = from.project.outputs,
            .kernel = from.depthwise.kernel,
            .stride = from.depthwise.stride,
            .has_gate = from.excitation.has_value(),
            .adds_its_input = from.adds_its_input()};
  }

  BranchLayers branch(const Branch& from) {
    BranchLayers to{};
    to.projections = projections(from.projections);
    to.gate = gate(from.excitation);
    if (const auto& added = from.channel_correlation) {
      to.smooth = depthwise(added->smooth, kHeadChannels);
      to.mix = pointwise(added->mix);
      to.channel_projections = projections(added->projections);
      to.merge = pointwise(added->merge);
    }
    for (int i = 0; i < Branch::kDepth; ++i) {
      to.depthwise[i] = depthwise(from.tower[i].depthwise, kHeadChannels);
      to.pointwise[i] = pointwise(from.tower[i].pointwise, kHeadChannels);
    }
    to.output = pointwise(from.output);
    return to;
  }

 private:
  template <typename To, typename From>
  const To* append(const std::vector<From>& values) {
    constexpr int kCacheLine = 128;
    const int offset = divide_up(static_cast<int>(bytes_.size()), kCacheLine) * kCacheLine;
    const auto* first = reinterpret_cast<const std::byte*>(values.data());
    bytes_.resize(offset);
    bytes_.insert(bytes_.end(), first, first + values.size() * sizeof(From));
    return device_ != nullptr ? reinterpret_cast<const To*>(device_ + offset) : nullptr;
  }

  static __half weight_or_zero(const Convolution& layer, int output, int input, int tap = 0) {
    const bool exists = output < layer.outputs && input < layer.inputs;
    return __float2half(exists ? layer.weight(output, input, tap) : 0);
  }

  Pointwise pointwise(const Convolution& layer, int least_channels = 0) {
    const int input_groups = divide_up(std::max(layer.inputs, least_channels), kGroup);
    const int output_groups = divide_up(std::max(layer.outputs, least_channels), kGroup);
    std::vector<__half> weights;
    for (int pair = 0; pair < output_groups * input_groups; ++pair) {
      for (int product = 0; product < 4; ++product) {
        for (int lane = 0; lane < kWarp; ++lane) {
          const int output = pair / input_groups * kGroup + channel_of_column(lane / 4, product, 4);
          const int input = pair % input_groups * kGroup + lane % 4 * kPack;
          for (int i = 0; i < kPack; ++i) {
            weights.push_back(weight_or_zero(layer, output, input + i));
          }
        }
      }
    }
    std::vector<float> bias = layer.bias;
    bias.resize(output_groups * kGroup);
    return {append<uint4>(weights), append<float>(bias), input_groups, output_groups};
  }

  // A lane has one column of the kernel's row, with four colours for each of two products.
  Pointwise stem(const Convolution& layer) {
    std::vector<__half> weights;
    for (int row = 0; row < layer.kernel; ++row) {
      for (int lane = 0; lane < kWarp; ++lane) {
        const int column = lane % 4;
        for (int i = 0; i < kPack; ++i) {
          const int output = channel_of_column(lane / 4, i / 4, 2);
          weights.push_back(column < layer.kernel
                                ? weight_or_zero(layer, output, i % 4, row * layer.kernel + column)
                                : __float2half(0));
        }
      }
    }
    return {append<uint4>(weights), append<float>(layer.bias), 1, 1};
  }

  Depthwise depthwise(const Convolution& layer, int least_channels = 0) {
    const int channels = divide_up(std::max(layer.outputs, least_channels), kGroup) * kGroup;
    std::vector<__half> weights;
    for (int tap = 0; tap < layer.taps(); ++tap) {
      for (int c = 0; c < channels; ++c) weights.push_back(weight_or_zero(layer, c, 0, tap));
    }
    for (int c = 0; c < channels; ++c) {
      weights.push_back(__float2half(c < layer.outputs ? layer.bias[c] : 0));
    }
    return {append<__half>(weights), channels};
  }

  Gate gate(const Excitation& from) { return {pointwise(from.reduce), pointwise(from.restore)}; }

  ProjectionLayers projections(const Projections& from) {
    return {pointwise(from.of_template, kHeadChannels), pointwise(from.of_search, kHeadChannels)};
  }

  const std::byte* device_;
  std::vector<std::byte> bytes_;
};

}  // namespace

Weights::Weights(const Model& model) {
  // Only the next block reads what the stem projects, so its expansion can do both.
  std::vector<Block> blocks = model.backbone;
  blocks[1].expand = composed(blocks[0].project, blocks[1].expand);

  const auto pack = [&] {
    Packer packer(storage.data());
    backbone.clear();
    for (const Block& block : blocks) backbone.push_back(packer.block(block));
    head = {model.version, {packer.branch(model.classes), packer.branch(model.boxes)}};
    return packer;
  };
  storage.reserve(pack().bytes().size());
  kcf_cuda_copy(storage.data(), pack().bytes().data(), storage.capacity());
}

}  // namespace kcf::gpu::network
