#pragma once

#include "network/model.hpp"

// GCC 12 compiles XNNPACK's matrix product for AVX2 with one of its sums in memory, which halves
// its speed. On such processors this takes its place.

namespace kcf::network {

/// Whether to run `layer` on `cells` cells with `run_pointwise`.
bool prefers_own_pointwise(const Convolution& layer, int cells);

struct PointwiseCall {
  const float* in;
  const float* weights;  ///< By input and output. The bias follows as one input more.
  float* out;
  int cells;
  int inputs;
  int outputs;
  float low;
  float high;
};

void run_pointwise(const PointwiseCall& call);

}  // namespace kcf::network
