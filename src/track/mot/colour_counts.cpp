#include "track/mot/colour_counts.hpp"

#include "track/mot/appearance.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "track/mot/colour_counts.cpp"
#include <hwy/foreach_target.h>

#include "sampling/vector_lanes-inl.hpp"

KCF_LANES_BEGIN

/// In 0..1, and finest around grey.
KCF_INLINE Floats companded(Floats chroma) {
  constexpr float kHalfChroma = 20;  // The difference of two channels halfway to the last bin.
  return MulAdd(chroma / (Abs(chroma) + all(kHalfChroma)), all(0.5F), all(0.5F));
}

mot::ColourSums count_stripes(const Pixel* patch, float* roots) {
  using mot::Look;
  constexpr int kWidth = Look::kGrid.width * kCell;
  constexpr int kPixels = Look::kGrid.pixels();
  constexpr int kStripe = kPixels / Look::kStripes;
  float places[Look::kChannels][kPixels];  // among the bins
  Floats greys = all(0.0F);
  Floats chromas = all(0.0F);
  for (int i = 0; i < kPixels; i += kLanes) {
    const Ints pixel = load(patch + i);
    const Floats red = byte_value<2>(pixel);
    const Floats green = byte_value<1>(pixel);
    const Floats redness = red - green;
    const Floats yellowness = (red + green) * all(0.5F) - byte_value<0>(pixel);
    const Floats last = all(Look::kBins - 1.0F);
    store(last * Sqrt(byte_value<3>(pixel) * all(1.0F / 256)), places[0] + i);
    store(last * companded(redness), places[1] + i);
    store(last * companded(yellowness), places[2] + i);
    greys += byte_value<3>(pixel);
    chromas += Abs(redness) + Abs(yellowness);
  }

  // A pixel is shared between the two nearest bins. With a lane for each, nothing is scattered.
  using Tag = hn::CappedTag<float, Look::kBins>;
  const auto each = [](float value) KCF_LAMBDA { return hn::Set(Tag(), value); };
  for (int index = 0; index < Look::kStripes * Look::kChannels; ++index, roots += Look::kBins) {
    const float* place = places[index % Look::kChannels] + index / Look::kChannels * kStripe;
    for (int bin = 0; bin < Look::kBins; bin += static_cast<int>(hn::MaxLanes(Tag()))) {
      const auto bins = hn::Iota(Tag(), 0) + each(static_cast<float>(bin));
      auto counts = each(0);
      KCF_UNROLL
      for (int x = 0; x < kWidth; ++x) {
        auto column = each(0);
        KCF_UNROLL
        for (int i = x; i < kStripe; i += kWidth)
          column += Max(each(1) - Abs(each(place[i]) - bins), each(0));
        // A box's sides show the background.
        const auto weight = static_cast<float>(kWidth - std::abs(2 * x + 1 - kWidth));
        counts = MulAdd(column, each(weight), counts);
      }
      hn::StoreU(Sqrt(counts), Tag(), roots + bin);
    }
  }
  return {lane_sum(greys), lane_sum(chromas)};
}

KCF_LANES_END

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(count_stripes);

mot::ColourSums mot::count_look_colours(const Pixel* patch, float* roots) {
  return HWY_DYNAMIC_DISPATCH(count_stripes)(patch, roots);
}

}  // namespace kcf
#endif
