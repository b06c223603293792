// A small histogram of oriented gradients for a whole box, at any size and angle within a patch.
// The scale filter and the confidence's templates are made of it.
#if defined(KCF_ENGINE_SCALE_BOX_HOG_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_SCALE_BOX_HOG_INL
#undef KCF_ENGINE_SCALE_BOX_HOG_INL
#else
#define KCF_ENGINE_SCALE_BOX_HOG_INL
#endif

#include "engine/kernels/directions-inl.hpp"

KCF_LANES_BEGIN

/// The descriptor covers the box and a margin with 6 x 6 cells, less the corners.
constexpr int kHogSide = 6;
constexpr int kHogCellPoints = 4;
constexpr float kHogContext = 1.2F;

constexpr float kHogNoiseFloor = 1600;

/// The grey at a point, where pixel (0, 0) is centred on the origin.
KCF_INLINE Floats grey_at(const std::uint8_t* grey, Grid grid, Floats x, Floats y) {
  x = clamp_lanes(x, 0, grid.width * kCell - 1.01F);
  y = clamp_lanes(y, 0, grid.height * kCell - 1.01F);
  const Floats column = whole_part(x);
  const Floats row = whole_part(y);
  const int pitch = grid.width * kCell;
  const Ints at = truncated(MulAdd(row, all(1.0F * pitch), column));
  const auto along = [&](const std::uint8_t* bytes) KCF_LAMBDA {
    Floats left;
    Floats right;
    gather_byte_pairs(bytes, at, left, right);
    return mix(left, right, x - column);
  };
  return mix(along(grey), along(grey + pitch), y - row);
}

/// The normalised histograms of directions of the cells from `cell` of the box at `at`.
KCF_INLINE void describe_cells(const Recipe& recipe, const std::uint8_t* grey, const Placement& at,
                               int cell, Floats (&directions)[kHogDirections]) {
  const Floats index = counting(cell);
  const Floats place = index + IfThenElse(index < all(4.0F), all(1.0F),
                                          IfThenElse(index < all(28.0F), all(2.0F), all(3.0F)));
  const Floats row = to_float(truncated((place + all(0.5F)) * all(1.0F / kHogSide)));
  const Floats u =
      (place - row * all(1.0F * kHogSide) - all(0.5F * kHogSide)) * all(1.0F * kHogCellPoints);
  const Floats v = (row - all(0.5F * kHogSide)) * all(1.0F * kHogCellPoints);
  Floats x = MulAdd(u, all(at.across.x), MulAdd(v, all(at.down.x), all(at.centre.x)));
  Floats y = MulAdd(u, all(at.across.y), MulAdd(v, all(at.down.y), all(at.centre.y)));

  DirectionSums sums;
  Floats above[kHogCellPoints + 1];
  for (Floats& value : above) value = all(0.0F);
  for (int j = 0; j <= kHogCellPoints; ++j, x += all(at.down.x), y += all(at.down.y)) {
    Floats below[kHogCellPoints + 1];
    KCF_UNROLL
    for (int i = 0; i <= kHogCellPoints; ++i) {
      below[i] = grey_at(grey, recipe.grid, x + all(at.across.x * i), y + all(at.across.y * i));
    }
    if (j > 0) {
      KCF_UNROLL
      for (int i = 0; i < kHogCellPoints; ++i) {
        const Floats falling = below[i + 1] - above[i];
        const Floats rising = above[i + 1] - below[i];
        sums.add(falling + rising, falling - rising, all(1.0F));
      }
    }
    KCF_UNROLL
    for (int i = 0; i <= kHogCellPoints; ++i) above[i] = below[i];
  }

  Floats energy = all(kHogNoiseFloor);
  KCF_UNROLL
  for (int k = 0; k < kHogDirections; ++k) {
    directions[k] = sums[k];
    energy = MulAdd(directions[k], directions[k], energy);
  }
  const Floats norm = inverse_sqrt(energy);
  for (Floats& direction : directions) direction *= norm;
}

KCF_LANES_END

#endif
