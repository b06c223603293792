// The long-term templates of a box's edges: those of the first frame, and the mean of the confident
// ones. They are what the confidence compares with.
#if defined(KCF_ENGINE_TEMPLATES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_TEMPLATES_INL
#undef KCF_ENGINE_TEMPLATES_INL
#else
#define KCF_ENGINE_TEMPLATES_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"

KCF_LANES_BEGIN

/// The products of the box's edges with the templates, and the squares of all three.
enum EdgeSum {
  kOwnSquare,
  kFirstProduct,
  kFirstSquare,
  kConfidentProduct,
  kConfidentSquare,
  kEdgeSums
};

/// Gives this member's part of each `EdgeSum`.
KCF_INLINE void compare_edges(const Work& work, float* sums) {
  Floats products[kEdgeSums] = {all(0.0F), all(0.0F), all(0.0F), all(0.0F), all(0.0F)};
  for_lanes(kHogFeatures, [&](int i, int) KCF_LAMBDA {
    const Floats now = load(work.progress->edges + i);
    const Floats first = load(work.model.first_edges + i);
    const Floats confident = load(work.model.confident_edges + i);
    products[kOwnSquare] += now * now;
    products[kFirstProduct] += now * first;
    products[kFirstSquare] += first * first;
    products[kConfidentProduct] += now * confident;
    products[kConfidentSquare] += confident * confident;
  });
  KCF_UNROLL
  for (int k = 0; k < kEdgeSums; ++k) sums[k] = lane_sum(products[k]);
}

/// The cosine of two sets of edges from their product and squares. Two flat boxes get under a half:
/// they agree, but that proves little.
KCF_INLINE float cosine_similarity(float product, float first, float second) {
  constexpr float kFlat = 0.05F;
  return (product + 0.45F * kFlat) / sqrtf((first + kFlat) * (second + kFlat));
}

KCF_INLINE void learn_templates(const Work& work) {
  const Blend confident = confident_blend(work);
  for_lanes(kHogFeatures, [&](int i, int) KCF_LAMBDA {
    const Floats now = load(work.progress->edges + i);
    if (work.operation == Operation::start) store(now, work.model.first_edges + i);
    confident.into(work.model.confident_edges + i, now);
  });
}

KCF_LANES_END

#endif
