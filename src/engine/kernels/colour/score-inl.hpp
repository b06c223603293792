// How well the colours support each position of the box, from an integral image of their
// likelihood.
#if defined(KCF_ENGINE_COLOUR_SCORE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_COLOUR_SCORE_INL
#undef KCF_ENGINE_COLOUR_SCORE_INL
#else
#define KCF_ENGINE_COLOUR_SCORE_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"

KCF_LANES_BEGIN

/// A position's colour score is the mean likelihood in the box there, less this share of the mean
/// in a box this much larger. That favours a blob of the target's size over a field of its colour.
constexpr float kSurroundWeight = 0.7F;
constexpr float kSurroundSize = 1.6F;
static_assert(kSurroundSize <= kMinContext, "the integral image's margins would be too narrow");

/// Ends with the team in sync.
KCF_INLINE void integrate_likelihood(Grid grid, const float* likelihood, float* integral) {
  const int margin = integral_margin(grid);
  const int pitch = integral_pitch(grid);
  // Down the columns first, where each lane has a sum of its own.
  for_lanes(grid.width, [&](int x, int count) KCF_LAMBDA {
    Floats sum = all(0.0F);
    store(sum, integral + margin + 1 + x, count);
    KCF_UNROLL_SOME
    for (int y = 0; y < grid.height; ++y) {
      sum += load(likelihood + y * grid.width + x, count);
      store(sum, integral + (y + 1) * pitch + margin + 1 + x, count);
    }
  });
  team_sync();
  for_each(grid.height + 1, [&](int y) KCF_LAMBDA {
    float* row = integral + y * pitch;
    float sum = 0;
    for (int x = 0; x <= margin; ++x) row[x] = 0;
    for (int x = margin + 1; x <= margin + grid.width; ++x) row[x] = sum += row[x];
    for (int x = margin + grid.width + 1; x < pitch; ++x) row[x] = sum;
  });
  team_sync();
}

/// The likelihood's sums over the boxes that reach `half` from `count` positions from (x, y).
/// Position i stands for a box whose centre is i cells from the corner, or i + 1/2 on an odd side.
KCF_INLINE Floats box_sums(Grid grid, const float* integral, Vec2 half, int x, int y, int count) {
  const int pitch = integral_pitch(grid);
  const Vec2 centre{
      0.5F * static_cast<float>(grid.width % 2) + static_cast<float>(integral_margin(grid)),
      0.5F * static_cast<float>(grid.height % 2) + static_cast<float>(y)};
  const auto up_to = [&](float right, float bottom) KCF_LAMBDA {
    bottom = clamped(bottom, 0, static_cast<float>(grid.height));
    const auto column = static_cast<int>(right);
    const int row = std::min(static_cast<int>(bottom), grid.height - 1);
    const float* at = integral + row * pitch + column + x;
    const Floats across = all(right - static_cast<float>(column));
    return mix(mix(load(at, count), load(at + 1, count), across),
               mix(load(at + pitch, count), load(at + pitch + 1, count), across),
               all(bottom - static_cast<float>(row)));
  };
  const Vec2 low = centre - half;
  const Vec2 high = centre + half;
  return up_to(high.x, high.y) - up_to(low.x, high.y) - up_to(high.x, low.y) + up_to(low.x, low.y);
}

/// The cells of such a box that lie in the patch, along one side.
KCF_INLINE Floats extent_inside(Floats position, float half, int size) {
  const Floats centre = position + all(0.5F * static_cast<float>(size % 2));
  return Min(centre + all(half), all(1.0F * size)) - Max(centre - all(half), all(0.0F));
}

/// What lies outside the patch counts against the box, but not for it through its surroundings.
KCF_INLINE Floats colour_score(Grid grid, const float* integral, Vec2 half, int x, int y,
                               int count) {
  const Vec2 wide = half * kSurroundSize;
  const Floats wide_cells = extent_inside(counting(x), wide.x, grid.width) *
                            extent_inside(all(1.0F * y), wide.y, grid.height);
  return box_sums(grid, integral, half, x, y, count) * all(0.25F / (half.x * half.y)) -
         box_sums(grid, integral, wide, x, y, count) * all(kSurroundWeight) / wide_cells;
}

KCF_LANES_END

#endif
