#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include "network/job.hpp"
#include "network/model.hpp"

// A model as the kernels read it. Channels go in groups of 32, which zeros fill up.

namespace kcf::gpu::network {

using namespace kcf::network;
using kcf::network::Job;  // Not the tracker's.

constexpr int kGroup = 32;

/// A thread loads and stores eight channels at a time.
constexpr int kPack = 8;
constexpr int kPacksInGroup = kGroup / kPack;

/// The widest layer of the backbone, and the width that the head's layers are filled up to.
constexpr int kMostChannels = 288;
constexpr int kHeadChannels = 96;

KCF_HOST_DEVICE constexpr int divide_up(int a, int b) { return (a + b - 1) / b; }

/// A product on the tensor cores has eight columns, of which a thread gets two. This is the channel
/// that column `column` of product `product` stands for, so that the results of `products` products
/// give each thread consecutive channels.
KCF_HOST_DEVICE constexpr int channel_of_column(int column, int product, int products) {
  return 2 * products * (column / 2) + 2 * product + column % 2;
}

struct Pointwise {
  /// By output group, input group, product and lane.
  const uint4* weights;
  const float* bias;
  int input_groups;
  int output_groups;
};

struct Depthwise {
  /// By tap and channel. The bias follows as one tap more.
  const __half* weights;
  int channels;
};

struct Gate {
  Pointwise reduce;
  Pointwise restore;
};

struct BlockLayers {
  /// For the stem, the weights are by the kernel's row and lane.
  Pointwise expand;
  Depthwise depthwise;
  Gate gate;
  Pointwise project;

  /// Channels before, within and after the block.
  int inputs;
  int width;
  int outputs;

  int kernel;
  int stride;
  bool has_gate;
  bool adds_its_input;
};

struct ProjectionLayers {
  Pointwise of_template;
  Pointwise of_search;
};

/// The parts of `Branch`. v2 has none from `smooth` to `merge`.
struct BranchLayers {
  ProjectionLayers projections;
  Gate gate;
  Depthwise smooth;
  Pointwise mix;
  ProjectionLayers channel_projections;
  Pointwise merge;
  Depthwise depthwise[Branch::kDepth];
  Pointwise pointwise[Branch::kDepth];
  Pointwise output;
};

struct HeadLayers {
  static constexpr int kClasses = 0;

  Version version;
  BranchLayers branches[2];  ///< For the classes and for the boxes.
};

}  // namespace kcf::gpu::network
