#include "sampling/sampler.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sampling/sampler.cpp"
#include <hwy/foreach_target.h>

#include "sampling/row_sampling-inl.hpp"

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(sample_patch);

void sample_on_cpu(const ImageView& image, const Placement& at, Grid grid, Pixel* patch) {
  HWY_DYNAMIC_DISPATCH(sample_patch)(image, at, grid, patch);
}

}  // namespace kcf
#endif
