#pragma once

struct CUstream_st;

namespace kcf {

/// An opaque handle to a `cudaStream_t`, which converts to it. Null is CUDA's default stream.
using Stream = CUstream_st*;

}  // namespace kcf
