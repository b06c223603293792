// The histograms of gradients on the CPU. The 4x4 pixels between four cells' centres all add to
// those four cells, so a pixel is one addition of four lanes to a "quad" of its orientation.
#if defined(KCF_ENGINE_BINNING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_BINNING_INL
#undef KCF_ENGINE_BINNING_INL
#else
#define KCF_ENGINE_BINNING_INL
#endif

#include "engine/kernels/features/nearest_direction-inl.hpp"

KCF_LANES_BEGIN

/// Adds a row of pixels to the quads, which hold top left, bottom left, top right, bottom right.
/// The row is number `row` of the four between two rows of centres.
KCF_INLINE void add_to_quads(const std::int32_t* gradients, int width, int row, float* quads,
                             int pitch) {
  const hn::CappedTag<float, 4> tag;
  constexpr int kStep = static_cast<int>(hn::MaxLanes(tag));
  const float bottom = cell_weight(row);
  // Neighbours often add to the same quad. Taking every fourth pixel keeps them from waiting.
  for (int phase = 0; phase < kCell; ++phase) {
    const float right = cell_weight((phase + 2) % kCell);
    const float weights[4] = {(1 - right) * (1 - bottom), (1 - right) * bottom,
                              right * (1 - bottom), right * bottom};
    for (int part = 0; part < 4; part += kStep) {
      const auto weight = hn::LoadU(tag, weights + part);
      float* quad = quads + (phase + 2) / kCell * 4 + part - phase;
#pragma GCC unroll 4
      for (int x = phase; x < width; x += kCell) {
        float magnitude = 0;
        std::memcpy(&magnitude, gradients + x, sizeof(magnitude));
        float* to = quad + x + (gradients[x] & kOrientationMask) * pitch;
        hn::StoreU(MulAdd(hn::Set(tag, magnitude), weight, hn::LoadU(tag, to)), tag, to);
      }
    }
  }
}

/// Writes the 18 planes of histograms, `stride` floats apart.
HWY_NOINLINE inline void bin_gradients(const std::int32_t* gradients, Grid grid, float* histograms,
                                       int stride) {
  const int width = grid.width * kCell;
  const int pitch = width + 16;
  HWY_ALIGN float memory[kOrientations * (kMaxPatchSide + 16) + 16];
  // Four floats from the middle of a quad are what a cell gets from the quads on its two sides.
  // With this start, those groups are aligned.
  float* quads = memory + 14;
  for (int row = 0; row <= grid.height; ++row) {
    std::fill_n(memory, kOrientations * pitch + 16, 0.0F);
    for (int j = 0; j < kCell; ++j) {
      const int y = row * kCell - 2 + j;
      if (y >= 0 && y < grid.height * kCell)
        add_to_quads(gradients + y * width, width, j, quads, pitch);
    }
    for_lanes(grid.width, kOrientations, [&](int x, int bin, int count) KCF_LAMBDA {
      Floats parts[4];
      load_fours(quads + bin * pitch + 4 * x + 2, count, parts);
      float* below = histograms + bin * stride + row * grid.width + x;
      if (row > 0) {
        store(load(below - grid.width, count) + parts[0] + parts[2], below - grid.width, count);
      }
      if (row < grid.height) store(parts[1] + parts[3], below, count);
    });
  }
}

KCF_LANES_END

#endif
