#pragma once

/// Marks a scalar function that both engines call.
#ifdef __CUDACC__
#define KCF_HOST_DEVICE __host__ __device__ inline
#else
#define KCF_HOST_DEVICE inline
#endif
