// Resizing and padding a frame into a network's input.
#if defined(KCF_DETECT_LETTERBOX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_DETECT_LETTERBOX_INL
#undef KCF_DETECT_LETTERBOX_INL
#else
#define KCF_DETECT_LETTERBOX_INL
#endif

#include "detect/letterbox.hpp"
#include "sampling/sampling-inl.hpp"

KCF_LANES_BEGIN

KCF_INLINE PatchTaps letterbox_taps(const ImageView& image, const detect::Letterbox& box) {
  const Vec2 step{(image.right + 1.0F) / box.inner_width, (image.bottom + 1.0F) / box.inner_height};
  PatchTaps taps(image, {step * 0.5F, {step.x, 0}, {0, step.y}}, {1, 1});
  taps.width = box.inner_width;
  taps.height = box.inner_height;
  taps.first = step * 0.5F;
  if (box.is_bilinear) taps.spacing_x = taps.spacing_y = 1;
  return taps;
}

/// Fills row `y` of each plane. `row` is the team's room for `box.width` pixels.
template <typename Element>
KCF_INLINE void letterbox_row(const PatchTaps& taps, const detect::Letterbox& box, int y,
                              Pixel* row, Element* planes) {
  constexpr Pixel kPadding = 114 * 0x010101;
  for_lanes(box.width, [&](int x, int count) KCF_LAMBDA { store(all(kPadding), row + x, count); });
  team_sync();
  if (y >= box.top && y < box.top + box.inner_height) {
    with_format(taps.image.format, [&](auto format) KCF_LAMBDA {
      sample_by_taps<decltype(format)::value>(taps, y - box.top, 1, row + box.left);
    });
  }
  team_sync();
  for (int plane = 0; plane < 3; ++plane) {
    const int shift = 8 * (box.blue_first ? plane : 2 - plane);
    const float gain = box.gain[plane];
    const float bias = box.bias[plane];
    Element* values = planes + plane * box.plane_size() + y * box.width;
    for_each(box.width, [&](int x) KCF_LAMBDA {
      values[x] = Element(static_cast<float>(row[x] >> shift & 0xFF) * gain + bias);
    });
  }
}

KCF_LANES_END

#endif
