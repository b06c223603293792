// Reduces a patch to what the later stages read: its grey, and each cell's colours. That is under
// half of its bytes, so the fused kernel can give the patch's memory to the features.
#if defined(KCF_ENGINE_REDUCTION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_REDUCTION_INL
#undef KCF_ENGINE_REDUCTION_INL
#else
#define KCF_ENGINE_REDUCTION_INL
#endif

#include "engine/kernels/arithmetic-inl.hpp"
#include "sampling/sampling-inl.hpp"

KCF_LANES_BEGIN

/// The colour model takes one pixel from each row of a cell, each from another column.
KCF_HOST_DEVICE constexpr int sampled_column(int row) { return 2 * (row + 1) % 5 - 1; }

KCF_INLINE Ints colour_bin(Ints pixel) {
  return (ShiftRight<5>(pixel) & all(0x7)) | (ShiftRight<9>(pixel) & all(0x78)) |
         (ShiftRight<13>(pixel) & all(0x780));
}

KCF_INLINE Ints low_half(Ints v) { return v & all(0xFFFF); }
KCF_INLINE Ints high_half(Ints v) { return ShiftRight<16>(v); }

/// What turns a sum over a cell's pixels into a mean in 0..1.
constexpr float kCellUnit = 1.0F / (255 * kCell * kCell);

/// The halves of `Scratch::cell_chroma` are a cell's sums of R - G and of R + G - 2 B, plus this.
constexpr int kChromaBias = 1 << 13;

KCF_INLINE void reduce_patch(Grid grid, const Scratch& scratch) {
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    Ints blue_red = all(0);
    Ints green_grey = all(0);
    Ints bins[kCell];
    KCF_UNROLL
    for (int row = 0; row < kCell; ++row) {
      const int word = (y * kCell + row) * grid.width + x;
      Ints pixels[kCell];
      load_fours(scratch.patch + word * kCell, count, pixels);
      for (const Ints& pixel : pixels) {
        blue_red += even_bytes(pixel);
        green_grey += odd_bytes(pixel);
      }
      bins[row] = colour_bin(pixels[sampled_column(row)]);
      store(grey_of(pixels[0]) | ShiftLeft<8>(grey_of(pixels[1])) |
                ShiftLeft<16>(grey_of(pixels[2])) | (pixels[3] & all(~0xFFFFFF)),
            scratch.grey + word, count);
    }
    const int cell = y * grid.width + x;
    store(bins[0] | ShiftLeft<16>(bins[1]), scratch.colour_bins + cell, count);
    store(bins[2] | ShiftLeft<16>(bins[3]), scratch.colour_bins + grid.cells() + cell, count);
    store(to_float(high_half(green_grey)) * all(kCellUnit), scratch.cell_grey + cell, count);
    const Ints red = high_half(blue_red) + all(kChromaBias);
    const Ints green = low_half(green_grey);
    store((red - green) | ShiftLeft<16>(red + green - ShiftLeft<1>(low_half(blue_red))),
          scratch.cell_chroma + cell, count);
  });
}

KCF_LANES_END

#endif
