#include "network/module/correlation.hpp"

#include <algorithm>

#include "network/model.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/module/correlation.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kcf::network::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;
using Floats = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr int kLanes = hn::MaxLanes(kTag);
constexpr Constants kV3 = constants_of(Version::v3);

void correlate_cells(const float* search, const float* kernels, Constants constants,
                     float* result) {
  const int channels = constants.channels;
  HWY_ALIGN float transposed[kV3.channels + 1][kTemplateCells];
  for (int j = 0; j < kTemplateCells; ++j) {
    for (int c = 0; c <= channels; ++c) transposed[c][j] = kernels[j * (channels + 1) + c];
  }
  // Four cells by two vectors keep two multiply-add units busy.
  constexpr int kCells = 4;
  for (int cell = 0; cell < constants.search_cells(); cell += kCells) {
    for (int j = 0; j < kTemplateCells; j += 2 * kLanes) {
      Floats sums[kCells][2];
      for (auto& pair : sums) {
        for (int k = 0; k < 2; ++k) pair[k] = Load(kTag, &transposed[channels][j + k * kLanes]);
      }
      for (int c = 0; c < channels; ++c) {
        for (int i = 0; i < kCells; ++i) {
          const Floats feature = Set(kTag, search[(cell + i) * channels + c]);
          for (int k = 0; k < 2; ++k) {
            sums[i][k] = MulAdd(feature, Load(kTag, &transposed[c][j + k * kLanes]), sums[i][k]);
          }
        }
      }
      for (int i = 0; i < kCells; ++i) {
        for (int k = 0; k < 2; ++k) {
          StoreU(sums[i][k], kTag, result + (cell + i) * kTemplateCells + j + k * kLanes);
        }
      }
    }
  }
}

void correlate_channels(const float* search, const float* kernel, Constants constants,
                        float* result) {
  constexpr int kKernel = ChannelCorrelation::kKernel;
  constexpr int kVectors = 6;
  for (int cell = 0; cell < constants.cells(); ++cell) {
    const int top = cell / constants.grid - 1;
    const int left = cell % constants.grid - 1;
    for (int c = 0; c < kV3.channels; c += kVectors * kLanes) {
      Floats sums[kVectors];
      for (Floats& sum : sums) sum = Zero(kTag);
      for (int y = std::max(top, 0); y < std::min(top + kKernel, constants.search_grid); ++y) {
        for (int x = std::max(left, 0); x < std::min(left + kKernel, constants.search_grid); ++x) {
          const float* features = search + (y * constants.search_grid + x) * kV3.channels + c;
          const float* weights = kernel + ((y - top) * kKernel + x - left) * kV3.channels + c;
          for (int k = 0; k < kVectors; ++k) {
            sums[k] = MulAdd(LoadU(kTag, features + k * kLanes), LoadU(kTag, weights + k * kLanes),
                             sums[k]);
          }
        }
      }
      for (int k = 0; k < kVectors; ++k) {
        StoreU(sums[k], kTag, result + cell * kV3.channels + c + k * kLanes);
      }
    }
  }
}

}  // namespace kcf::network::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kcf::network {

HWY_EXPORT(correlate_cells);
HWY_EXPORT(correlate_channels);

void correlate_cells(const float* search, const float* kernels, Constants constants,
                     float* result) {
  HWY_DYNAMIC_DISPATCH(correlate_cells)(search, kernels, constants, result);
}

void correlate_channels(const float* search, const float* kernel, Constants constants,
                        float* result) {
  HWY_DYNAMIC_DISPATCH(correlate_channels)(search, kernel, constants, result);
}

}  // namespace kcf::network
#endif
