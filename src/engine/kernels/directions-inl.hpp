// A histogram of 8 gradient directions. A gradient is split between the two on either side of it,
// whose sum it is (Liu et al. 2003). That needs no angle, no square root and no scatter.
#if defined(KCF_ENGINE_DIRECTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_DIRECTIONS_INL
#undef KCF_ENGINE_DIRECTIONS_INL
#else
#define KCF_ENGINE_DIRECTIONS_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"

KCF_LANES_BEGIN

class DirectionSums {
 public:
  static constexpr int kAxes = 4;

  KCF_INLINE DirectionSums() {
    KCF_UNROLL
    for (int axis = 0; axis < kAxes; ++axis) net_[axis] = total_[axis] = all(0.0F);
  }

  KCF_INLINE void add(Floats dx, Floats dy, Floats weight) {
    // The part of the gradient that lies along a diagonal.
    const Floats x = Max(Min(dx, Abs(dy)), Neg(Abs(dy)));
    const Floats y = Max(Min(dy, Abs(dx)), Neg(Abs(dx)));
    const Floats parts[kAxes] = {dx - x, x + y, dy - y, y - x};
    KCF_UNROLL
    for (int axis = 0; axis < kAxes; ++axis) {
      net_[axis] = MulAdd(parts[axis], weight, net_[axis]);
      total_[axis] = MulAdd(Abs(parts[axis]), weight, total_[axis]);
    }
  }

  /// The sum for `direction` times 45 degrees, from the x axis towards the y axis.
  KCF_INLINE Floats operator[](int direction) const {
    const int axis = direction % kAxes;
    return (direction < kAxes ? total_[axis] + net_[axis] : total_[axis] - net_[axis]) *
           all(axis % 2 == 0 ? 0.5F : 0.35355339F);
  }

 private:
  Floats net_[kAxes];    ///< Of the signed parts along each axis.
  Floats total_[kAxes];  ///< Of their magnitudes.
};

KCF_LANES_END

#endif
