#pragma once

#include <cstddef>

#include "cuda/engine/fused/policy.hpp"
#include "cuda/engine/network_pass.hpp"
#include "cuda/engine/route.hpp"

// What the fused route and its kernels know of each other.

namespace kcf::gpu {

struct FusedArguments {
  Recipe recipe;
  Operation operation;
  Slot* slots;

  Spill spill;
  std::byte* spilled;  ///< The spilled part of each block's memory, one after another.

  /// A job that needs the network adds itself to this list and stops, with nothing changed. Once
  /// the network has `answered`, a second launch takes the listed jobs through from their start.
  NetworkList network;
  bool answered;

  /// Few jobs travel in the launch itself, which spares a read across the bus.
  bool are_few;
  Job few[kFewJobs];
};

/// One instance of the kernel.
struct FusedKernel {
  void (*whole)(FusedArguments);     ///< With all of its working memory in shared memory.
  void (*spilling)(FusedArguments);  ///< Null if it never needs to.
  int threads;
  bool (*runs)(const Recipe&);

  // The bytes of the parts of its working memory.
  std::size_t planes;
  std::size_t pixels;
  std::size_t rest;
};

FusedKernel small_fused_kernel();
FusedKernel large_fused_kernel();

}  // namespace kcf::gpu
