// FHOG's histograms with 8 directions, straight from the patch's grey.
#if defined(KCF_ENGINE_FEATURES_SPLIT_DIRECTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_ENGINE_FEATURES_SPLIT_DIRECTIONS_INL
#undef KCF_ENGINE_FEATURES_SPLIT_DIRECTIONS_INL
#else
#define KCF_ENGINE_FEATURES_SPLIT_DIRECTIONS_INL
#endif

#include "engine/kernels/directions-inl.hpp"

KCF_LANES_BEGIN

/// A cell takes its own pixels and one more on each side.
constexpr int kCellReach = kCell + 2;

/// The weight of pixel `i` of those along an axis. A pixel's weights in its cells add up to 1.
KCF_HOST_DEVICE constexpr float reach_weight(int i) {
  return static_cast<float>(i < kCellReach / 2 ? i + 1 : kCellReach - i) / 3;
}

/// The grey of one row of pixels of the cells from `words`, and of two more pixels on each side.
struct GreyRow {
  KCF_INLINE GreyRow(const std::int32_t* words, int count) {
    const Ints left = load(words - 1, count);
    const Ints own = load(words, count);
    const Ints right = load(words + 1, count);
    at[0] = byte_value<2>(left);
    at[1] = byte_value<3>(left);
    at[2] = byte_value<0>(own);
    at[3] = byte_value<1>(own);
    at[4] = byte_value<2>(own);
    at[5] = byte_value<3>(own);
    at[6] = byte_value<0>(right);
    at[7] = byte_value<1>(right);
  }

  Floats at[kCellReach + 2];
};

/// Writes the 8 planes, `stride` floats apart. Gradients are central differences, and the patch's
/// outermost pixels have none.
KCF_INLINE void split_gradients(const std::int32_t* grey, Grid grid, float* histograms,
                                int stride) {
  const int last_row = grid.height * kCell - 1;
  for_lanes(grid.width, grid.height, [&](int x, int y, int count) KCF_LAMBDA {
    const auto row = [&](int j) KCF_LAMBDA {
      return GreyRow(grey + std::min(std::max(y * kCell - 1 + j, 0), last_row) * grid.width + x,
                     count);
    };
    const Floats has_left = Min(counting(x), all(1.0F));
    const Floats has_right = Min(all(grid.extent().x - 1) - counting(x), all(1.0F));
    DirectionSums sums;
    GreyRow above = row(-1);
    GreyRow own = row(0);
    KCF_UNROLL
    for (int j = 0; j < kCellReach; ++j) {
      const GreyRow below = row(j + 1);
      const bool inside = (j >= 2 || y > 0) && (j < kCell || y < grid.height - 1);
      const float down = inside ? reach_weight(j) : 0;
      KCF_UNROLL
      for (int i = 0; i < kCellReach; ++i) {
        const Floats across = i < 2 ? has_left : i >= kCell ? has_right : all(1.0F);
        sums.add(own.at[i + 2] - own.at[i], below.at[i + 1] - above.at[i + 1],
                 across * all(down * reach_weight(i)));
      }
      above = own;
      own = below;
    }
    KCF_UNROLL
    for (int k = 0; k < 2 * DirectionSums::kAxes; ++k) {
      store(sums[k], histograms + k * stride + y * grid.width + x, count);
    }
  });
}

KCF_LANES_END

#endif
