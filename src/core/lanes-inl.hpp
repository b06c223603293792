// The frame for arithmetic that is written once and compiled for every processor.
//
// A header named `*-inl.hpp` is compiled once per instruction set under Highway, where a value is a
// vector of lanes, and once by nvcc, where it is one thread's number. It carries a guard like the
// one below, which lets Highway include it again, and puts its code between KCF_LANES_BEGIN and
// KCF_LANES_END.
#if defined(KCF_CORE_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_CORE_LANES_INL
#undef KCF_CORE_LANES_INL
#else
#define KCF_CORE_LANES_INL
#endif

#ifdef __CUDACC__

#define KCF_LANES_BEGIN namespace kcf::gpu {
#define KCF_LANES_END }
#define KCF_INLINE __device__ __forceinline__
#define KCF_UNROLL _Pragma("unroll")

#else

#include <hwy/highway.h>

// Highway's pragmas come last, because GCC 14 drops what follows them in a macro.
#define KCF_LANES_BEGIN              \
  namespace kcf::HWY_NAMESPACE {     \
  namespace hn = hwy::HWY_NAMESPACE; \
  HWY_BEFORE_NAMESPACE();
#define KCF_LANES_END \
  }                   \
  HWY_AFTER_NAMESPACE();

#if defined(KCF_SANITIZED) || !defined(__OPTIMIZE__)
// Instrumented or unoptimised, a kernel that is one unrolled function takes minutes to compile.
#define KCF_ALWAYS_INLINE
#define KCF_UNROLL
#else
#define KCF_ALWAYS_INLINE __attribute__((always_inline))
#define KCF_UNROLL _Pragma("GCC unroll 64")
#endif
#define KCF_INLINE inline KCF_ALWAYS_INLINE

#endif
#endif
