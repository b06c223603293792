#include "cuda/core/runtime.hpp"

namespace kcf::gpu {
namespace {

__global__ void empty_kernel() {}

}  // namespace

void load_empty_kernel() { load_kernel(empty_kernel); }

}  // namespace kcf::gpu
