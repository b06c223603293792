// A small histogram of oriented gradients for a whole box, at any size and angle within a patch.
// The scale filter and the confidence's templates are made of it.
#if defined(KCF_TRACKING_SCALE_BOX_HOG_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_TRACKING_SCALE_BOX_HOG_INL
#undef KCF_TRACKING_SCALE_BOX_HOG_INL
#else
#define KCF_TRACKING_SCALE_BOX_HOG_INL
#endif

#include "tracking/kernels/arithmetic-inl.hpp"
#include "tracking/kernels/sampling-inl.hpp"

KCF_LANES_BEGIN

/// The descriptor covers the box and a margin with 6 x 6 cells, less the corners.
constexpr int kHogSide = 6;
constexpr int kHogCellPoints = 4;
constexpr float kHogContext = 1.2F;

constexpr float kHogNoiseFloor = 1600;

/// Packs the grey of each pixel and its neighbours to the right and below, so that one gather
/// serves a bilinear sample. There is no last row, which leaves room for a pitch of one more than
/// the width: on a GPU that spreads a column over all banks. A patch taller than wide keeps its
/// width.
KCF_HOST_DEVICE constexpr int quad_pitch(Grid grid) {
  return grid.width * kCell + (grid.height <= grid.width ? 1 : 0);
}

KCF_INLINE void pack_grey_quads(const Pixel* patch, Grid grid, std::int32_t* quads) {
  const int width = grid.width * kCell;
  const int last_row = grid.height * kCell - 2;
  for_lanes(width, last_row + 1, [&](int x, int y, int count) KCF_LAMBDA {
    // The very last pixel has no neighbour to its right, and no sample needs it.
    if (y == last_row && x + count == width && --count == 0) return;
    const Pixel* at = patch + y * width + x;
    const auto grey = [&](int step) KCF_LAMBDA { return grey_of(load(at + step, count)); };
    store(grey(0) | ShiftLeft<8>(grey(1)) | ShiftLeft<16>(grey(width)) |
              ShiftLeft<24>(grey(width + 1)),
          quads + y * quad_pitch(grid) + x, count);
  });
}

/// The grey at a point, where pixel (0, 0) is centred on the origin.
KCF_INLINE Floats grey_at(const std::int32_t* quads, Grid grid, Floats x, Floats y) {
  x = clamp_lanes(x, 0, grid.width * kCell - 1.01F);
  y = clamp_lanes(y, 0, grid.height * kCell - 1.01F);
  const Floats column = whole_part(x);
  const Floats row = whole_part(y);
  const Ints quad = gather(quads, truncated(MulAdd(row, all(1.0F * quad_pitch(grid)), column)));
  return mix(mix(byte_value<0>(quad), byte_value<1>(quad), x - column),
             mix(byte_value<2>(quad), byte_value<3>(quad), x - column), y - row);
}

/// Adds a gradient to the two nearest of eight directions, whose sum it is.
KCF_INLINE void add_gradient(Floats dx, Floats dy, Floats (&directions)[kHogDirections]) {
  const Floats zero = all(0.0F);
  directions[0] += Max(dx - Abs(dy), zero);
  directions[1] += Max(zero - dx - Abs(dy), zero);
  directions[2] += Max(dy - Abs(dx), zero);
  directions[3] += Max(zero - dy - Abs(dx), zero);
  directions[4] += Max(Min(dx, dy), zero);
  directions[5] -= Min(Max(dx, dy), zero);
  directions[6] += Max(Min(dx, zero - dy), zero);
  directions[7] += Max(Min(zero - dx, dy), zero);
}

/// The normalised histograms of directions of the cells from `cell` of the box at `at`.
KCF_INLINE void describe_cells(const Recipe& recipe, const std::int32_t* quads, const Placement& at,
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

  for (Floats& direction : directions) direction = all(0.0F);
  Floats above[kHogCellPoints + 1];
  for (Floats& grey : above) grey = all(0.0F);
  for (int j = 0; j <= kHogCellPoints; ++j, x += all(at.down.x), y += all(at.down.y)) {
    Floats below[kHogCellPoints + 1];
    KCF_UNROLL
    for (int i = 0; i <= kHogCellPoints; ++i) {
      below[i] = grey_at(quads, recipe.grid, x + all(at.across.x * i), y + all(at.across.y * i));
    }
    if (j > 0) {
      KCF_UNROLL
      for (int i = 0; i < kHogCellPoints; ++i) {
        const Floats falling = below[i + 1] - above[i];
        const Floats rising = above[i + 1] - below[i];
        add_gradient(falling + rising, falling - rising, directions);
      }
    }
    KCF_UNROLL
    for (int i = 0; i <= kHogCellPoints; ++i) above[i] = below[i];
  }

  Floats energy = all(kHogNoiseFloor);
  KCF_UNROLL
  for (int k = 0; k < kHogDirections; ++k) {
    if (k >= 4) directions[k] *= all(1.41421356F);
    energy = MulAdd(directions[k], directions[k], energy);
  }
  const Floats norm = inverse_sqrt(energy);
  for (Floats& direction : directions) direction *= norm;
}

KCF_LANES_END

#endif
