// The mean grey and two opponent colours of each cell, less their means over the patch.
#if defined(KCF_TRACKING_FEATURES_MEAN_COLOURS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_TRACKING_FEATURES_MEAN_COLOURS_INL
#undef KCF_TRACKING_FEATURES_MEAN_COLOURS_INL
#else
#define KCF_TRACKING_FEATURES_MEAN_COLOURS_INL
#endif

#include "tracking/kernels/arithmetic-inl.hpp"
#include "tracking/kernels/sampling-inl.hpp"

KCF_LANES_BEGIN

class MeanColours {
 public:
  /// Also leaves each cell's grey in the scratch, for the test of stillness.
  KCF_INLINE MeanColours(const Recipe& recipe, const Work& work)
      : planes_(work.features + recipe.features.first_colour_channel() * work.feature_stride),
        stride_(work.feature_stride) {
    const Grid grid = recipe.grid;
    Floats sums[kChannels] = {all(0.0F), all(0.0F), all(0.0F)};
    for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
      Ints blue_red = all(0);
      Ints green_grey = all(0);
      for_cell_rows(work.scratch.patch, grid, x, y, count,
                    [&](int /*row*/, const Ints(&pixels)[kCell]) KCF_LAMBDA {
                      for (const Ints& pixel : pixels) {
                        blue_red += even_bytes(pixel);
                        green_grey += odd_bytes(pixel);
                      }
                    });
      constexpr float kUnit = 1.0F / (255 * kCell * kCell);
      const Floats chroma = all(kUnit * recipe.features.chroma_gain);
      const Floats blue = to_float(blue_red & all(0xFFFF));
      const Floats green = to_float(green_grey & all(0xFFFF));
      const Floats red = to_float(ShiftRight<16>(blue_red));
      const Floats colours[kChannels] = {to_float(ShiftRight<16>(green_grey)) * all(kUnit),
                                         (red - green) * chroma,
                                         ((red + green) * all(0.5F) - blue) * chroma};
      const int at = y * grid.width + x;
      store(colours[0], work.scratch.cell_grey + at, count);
      KCF_UNROLL
      for (int k = 0; k < kChannels; ++k) {
        store(colours[k], planes_ + k * stride_ + at, count);
        sums[k] += colours[k];
      }
    });
    KCF_UNROLL
    for (int k = 0; k < kChannels; ++k) {
      means_[k] = lane_sum(sums[k]) / static_cast<float>(grid.cells());
    }
    team_sums(means_);
  }

  KCF_INLINE void write(const Cells& cells) const {
    KCF_UNROLL
    for (int k = 0; k < kChannels; ++k) {
      float* at = planes_ + k * stride_ + cells.index;
      store((load(at, cells.count) - all(means_[k])) * cells.weight, at, cells.count);
    }
  }

 private:
  static constexpr int kChannels = FeatureSettings::kColourChannels;

  float* planes_;
  int stride_;
  float means_[kChannels];
};

KCF_LANES_END

#endif
