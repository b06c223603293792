#include "detect/letterbox.hpp"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "detect/letterbox.cpp"
#include <hwy/foreach_target.h>

#include "detect/letterbox-inl.hpp"

KCF_LANES_BEGIN

void letterbox(const ImageView& image, const detect::Letterbox& box, float* planes) {
  const PatchTaps taps = letterbox_taps(image, box);
  std::vector<Pixel> row(box.width);
  for (int y = 0; y < box.height; ++y) letterbox_row(taps, box, y, row.data(), planes);
}

KCF_LANES_END

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(letterbox);

void detect::letterbox_on_cpu(const ImageView& image, const Letterbox& box, float* planes) {
  HWY_DYNAMIC_DISPATCH(letterbox)(image, box, planes);
}

}  // namespace kcf
#endif
