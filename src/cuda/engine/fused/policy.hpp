#pragma once

#include <array>

// The fused kernel's tuning. docs/method/performance.md has the times of each policy.

namespace kcf::gpu {

/// The part of a block's working memory that lies in device memory instead of shared memory.
enum class Spill { nothing, pixels, planes };

/// A class of cards, by the shared memory that a block may have.
struct Policy {
  int shared_kb;
  Spill large_spill;      ///< The small grid fits every class whole.
  bool clusters = false;  ///< sm_120 has them too, but they were never measured in its class.
};

constexpr std::array<Policy, 4> kPolicies{{
    {64, Spill::planes},          // sm_75: T4, RTX 20
    {99, Spill::pixels},          // sm_86, sm_89, sm_120: A10, L4, RTX 30 to 50
    {163, Spill::nothing},        // sm_80, sm_87: A100, Jetson Orin
    {227, Spill::nothing, true},  // sm_90, sm_100: H100, B200
}};

/// The cells along a side of the two grids, which are those of `standard` and of `accurate`.
constexpr int kSmallSide = 24;
constexpr int kLargeSide = 32;

/// The threads of a block for each. A block on the small grid has one for each cell.
constexpr int kSmallThreads = 576;
constexpr int kLargeThreads = 512;

/// The blocks that a multiprocessor is to have registers for. One then works while the other waits
/// at a barrier or for its model. Turing has too few threads for that.
#if __CUDA_ARCH__ >= 800
constexpr int kResidentBlocks = 2;
#else
constexpr int kResidentBlocks = 1;
#endif

/// Where the policy has clusters, up to this many jobs each get one, which shares the sampling. One
/// multiprocessor alone cannot keep enough reads in flight, least of all across the bus.
constexpr int kFewJobs = 8;
constexpr int kClusterBlocks = 8;

/// The most jobs of one launch, where each needs device memory to spill to or for the network.
constexpr int kMostJobsWithMemory = 1024;

}  // namespace kcf::gpu
