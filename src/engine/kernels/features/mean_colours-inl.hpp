// The mean grey and two opponent colours of each cell, less their means over the patch.
#if defined(KCF_ENGINE_FEATURES_MEAN_COLOURS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FEATURES_MEAN_COLOURS_INL
#undef KCF_ENGINE_FEATURES_MEAN_COLOURS_INL
#else
#define KCF_ENGINE_FEATURES_MEAN_COLOURS_INL
#endif

#include "engine/kernels/reduction-inl.hpp"

KCF_LANES_BEGIN

class MeanColours {
 public:
  KCF_INLINE MeanColours(const Recipe& recipe, const Work& work)
      : planes_(work.features + recipe.features.first_colour_channel() * work.feature_stride),
        stride_(work.feature_stride) {
    const Grid grid = recipe.grid;
    Floats sums[kChannels] = {all(0.0F), all(0.0F), all(0.0F)};
    for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
      const int at = y * grid.width + x;
      const Ints chroma = load(work.scratch.cell_chroma + at, count);
      const Floats gain = IfThenElse(counting(0) < all(1.0F * count),
                                     all(kCellUnit * recipe.features.chroma_gain), all(0.0F));
      const Floats colours[kChannels] = {
          load(work.scratch.cell_grey + at, count),
          to_float(low_half(chroma) - all(kChromaBias)) * gain,
          to_float(high_half(chroma) - all(kChromaBias)) * gain * all(0.5F)};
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
