// Resampling a part of a frame, in any pixel format, into a patch.
#if defined(KCF_SAMPLING_SAMPLING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_SAMPLING_SAMPLING_INL
#undef KCF_SAMPLING_SAMPLING_INL
#else
#define KCF_SAMPLING_SAMPLING_INL
#endif

#include <type_traits>

#include "core/pixel_format.hpp"
#include "sampling/geometry.hpp"
#include "sampling/vector_lanes-inl.hpp"

KCF_LANES_BEGIN

/// Byte `kIndex` of each lane.
template <int kIndex>
KCF_INLINE Ints byte_of(Ints v) {
  return ShiftRight<8 * kIndex>(v) & all(0xFF);
}

KCF_INLINE Ints grey_of(Ints pixel) { return byte_of<3>(pixel); }

/// The two taps that interpolate along one axis, and the second one's weight in 256ths.
struct Taps {
  Ints first;
  Ints second;
  Ints weight;
};

/// How far apart the taps lie for a patch pixel that covers `footprint` image pixels. Up to 3 they
/// are neighbours, which is bilinear interpolation. Beyond that they spread over the footprint, so
/// a pixel costs four taps however large the window is.
KCF_INLINE int tap_spacing(float footprint) {
  return static_cast<int>(clamped(0.5F * footprint + 0.5F, 1, Frame::kMaxSide));
}

/// The taps for the coordinate `at` among the pixels `low` to `high`, counted from `low`. Their
/// weighted mean position is exactly `at`, unless the border is in the way.
KCF_INLINE Taps taps_at(Floats at, int spacing, int low, int high) {
  const auto span = static_cast<float>(spacing);
  // Shifted by a spacing, so that truncating rounds down.
  const Floats start = Min(Max(at + all(0.5F * span), all(0.0F)), all(high + span));
  const Ints second = truncated(start);
  const Floats past = start - to_float(second) + all(0.5F * span - 0.5F);
  return {Min(Max(second - all(spacing), all(low)), all(high)) - all(low),
          Min(Max(second, all(low)), all(high)) - all(low),
          truncated(MulAdd(past, all(256 / span), all(0.5F)))};
}

/// Puts the channels of a pixel one to a byte. `first` has its first channel, or all of them, and
/// the others what `fetch_element` gives for the further planes.
template <PixelFormat kFormat>
KCF_INLINE Ints joined(Ints first, Ints second, Ints third) {
  if constexpr (kFormat == PixelFormat::nv12) {
    return byte_of<0>(first) | ShiftLeft<8>(second);
  } else if constexpr (plane_count(kFormat) == 3) {
    return byte_of<0>(first) | ShiftLeft<8>(byte_of<0>(second)) | ShiftLeft<16>(third);
  } else if constexpr (is_yuv(kFormat)) {
    return byte_of<0>(first) | (second & all(0xFF00)) | ShiftLeft<16>(byte_of<3>(second));
  } else {
    return first;
  }
}

/// The plane with the second channel: YUYV has only one.
KCF_INLINE constexpr int second_plane(PixelFormat format) {
  return plane_count(format) > 1 ? 1 : 0;
}

KCF_INLINE Ints to_byte(Floats v) { return truncated(Min(Max(v, all(0.0F)), all(255.0F))); }

/// The grey level of the 16-bit value in the low half of each lane.
KCF_INLINE Ints levelled(Ints stored, Levels levels) {
  return to_byte(to_float((stored & all(0xFFFF)) - all(levels.black)) * all(levels.gain));
}

/// The elements of a plane after the first, for the pixels in column `x` of the rows `y`. Of four
/// bytes, the first is not read: U and V, or their high bytes, are the second and the fourth.
template <PixelFormat kFormat, int kPlane>
KCF_INLINE Ints fetch_element(const ImageView& image, Ints x, Ints y) {
  constexpr PlaneShape kShape = plane_shape(kFormat, kPlane);
  const int pitch = image.pitches[kPlane];
  const Ints offset = ShiftRight<kShape.shift_y>(y) * all(pitch) +
                      ShiftRight<kShape.shift_x>(x) * all(kShape.bytes);
  const int size = ((image.bottom - image.top) >> kShape.shift_y) * pitch +
                   kShape.row_bytes(image.right - image.left + 1);
  if constexpr (kShape.bytes == 4) {
    return ShiftLeft<8>(gather_bytes<3>(image.planes[kPlane] + 1, offset, size - 1));
  } else {
    return gather_bytes<kShape.bytes>(image.planes[kPlane], offset, size);
  }
}

/// The stored channels of the pixels in column `x` of the rows `y`, one to a byte. 16-bit values
/// are levelled to one byte.
template <PixelFormat kFormat>
KCF_INLINE Ints fetch(const ImageView& image, Ints x, Ints y) {
  constexpr int kBytes = pixel_bytes(kFormat);
  const int pitch = image.pitches[0];
  Ints first = gather_bytes<kBytes>(
      image.planes[0], y * all(pitch) + x * all(kBytes),
      (image.bottom - image.top) * pitch + (image.right - image.left + 1) * kBytes);
  if constexpr (has_levels(kFormat)) {
    first = levelled(first, image.device_levels != nullptr ? *image.device_levels : image.levels);
  }
  if constexpr (plane_count(kFormat) == 3) {
    return joined<kFormat>(first, fetch_element<kFormat, 1>(image, x, y),
                           fetch_element<kFormat, 2>(image, x, y));
  } else if constexpr (is_yuv(kFormat)) {
    return joined<kFormat>(first, fetch_element<kFormat, second_plane(kFormat)>(image, x, y),
                           first);
  } else {
    return first;
  }
}

KCF_INLINE Ints make_pixel(Ints blue, Ints green, Ints red) {
  const Ints grey = ShiftRight<2>(blue + green + green + red + all(2));
  return blue | ShiftLeft<8>(green) | ShiftLeft<16>(red) | ShiftLeft<24>(grey);
}

/// The `Pixel` for what `fetch` gives.
template <PixelFormat kFormat>
KCF_INLINE Ints to_pixel(Ints stored) {
  const Ints first = byte_of<0>(stored);
  const Ints second = byte_of<1>(stored);
  const Ints third = byte_of<2>(stored);
  if constexpr (kFormat == PixelFormat::gray8 || kFormat == PixelFormat::gray16) {
    return make_pixel(first, first, first);
  } else if constexpr (kFormat == PixelFormat::rgb8 || kFormat == PixelFormat::rgba8 ||
                       kFormat == PixelFormat::rgb8_planar) {
    return make_pixel(third, second, first);
  } else if constexpr (is_yuv(kFormat)) {
    // ITU-R BT.601 with limited range; the constant term also rounds.
    const Floats luma = MulAdd(to_float(first), all(1.164F), all(0.5F - 16 * 1.164F));
    const Floats u = to_float(second - all(128));
    const Floats v = to_float(third - all(128));
    return make_pixel(to_byte(MulAdd(u, all(2.017F), luma)),
                      to_byte(MulAdd(u, all(-0.392F), MulAdd(v, all(-0.813F), luma))),
                      to_byte(MulAdd(v, all(1.596F), luma)));
  } else {
    return make_pixel(first, second, third);
  }
}

/// Where the pixels of a patch fall in an image.
struct PatchTaps {
  KCF_INLINE PatchTaps(const ImageView& view, const Placement& at, Grid grid)
      : image(view),
        width(grid.width * kCell),
        height(grid.height * kCell),
        first(at.to_image({0.5F - 0.5F * width, 0.5F - 0.5F * height})),
        across(at.across),
        down(at.down),
        spacing_x(tap_spacing(hypotf(across.x, down.x))),
        spacing_y(tap_spacing(hypotf(across.y, down.y))) {}

  /// The coordinates in the image of the patch's pixels (x, y).
  KCF_INLINE Floats across_at(Floats x, Floats y) const {
    return MulAdd(x, all(across.x), MulAdd(y, all(down.x), all(first.x)));
  }
  KCF_INLINE Floats down_at(Floats x, Floats y) const {
    return MulAdd(x, all(across.y), MulAdd(y, all(down.y), all(first.y)));
  }

  KCF_INLINE Taps columns(Floats x, Floats y) const {
    return taps_at(across_at(x, y), spacing_x, image.left, image.right);
  }
  KCF_INLINE Taps rows(Floats x, Floats y) const {
    return taps_at(down_at(x, y), spacing_y, image.top, image.bottom);
  }

  KCF_INLINE bool is_upright() const { return across.y == 0 && down.x == 0; }

  ImageView image;
  int width;
  int height;
  Vec2 first;
  Vec2 across;
  Vec2 down;
  int spacing_x;
  int spacing_y;
};

/// The pixel between those taps.
template <PixelFormat kFormat>
KCF_INLINE Ints interpolated(const ImageView& image, const Taps& columns, const Taps& rows) {
  const Ints left[] = {fetch<kFormat>(image, columns.first, rows.first),
                       fetch<kFormat>(image, columns.first, rows.second)};
  const Ints right[] = {fetch<kFormat>(image, columns.second, rows.first),
                        fetch<kFormat>(image, columns.second, rows.second)};
  return to_pixel<kFormat>(mix_taps(left, right, rows.weight, columns.weight));
}

/// Resamples `height` rows of a patch into `patch`, at any angle.
template <PixelFormat kFormat>
KCF_INLINE void sample_by_taps(const PatchTaps& taps, int first_row, int height, Pixel* patch) {
  for_lanes(taps.width, height, [&](int x, int row, int count) KCF_LAMBDA {
    const Floats y = all(1.0F * (first_row + row));
    store(
        interpolated<kFormat>(taps.image, taps.columns(counting(x), y), taps.rows(counting(x), y)),
        patch + row * taps.width + x, count);
  });
}

/// Calls `body` with `format` as a compile-time constant.
template <typename Body>
KCF_INLINE void with_format(PixelFormat format, const Body& body) {
  using enum PixelFormat;
  switch (format) {
    case gray8:
      return body(std::integral_constant<PixelFormat, gray8>());
    case gray16:
      return body(std::integral_constant<PixelFormat, gray16>());
    case bgr8:
      return body(std::integral_constant<PixelFormat, bgr8>());
    case rgb8:
      return body(std::integral_constant<PixelFormat, rgb8>());
    case bgra8:
      return body(std::integral_constant<PixelFormat, bgra8>());
    case rgba8:
      return body(std::integral_constant<PixelFormat, rgba8>());
    case nv12:
      return body(std::integral_constant<PixelFormat, nv12>());
    case i420:
      return body(std::integral_constant<PixelFormat, i420>());
    case yuyv:
      return body(std::integral_constant<PixelFormat, yuyv>());
    case p010:
      return body(std::integral_constant<PixelFormat, p010>());
    case rgb8_planar:
      return body(std::integral_constant<PixelFormat, rgb8_planar>());
  }
}

KCF_LANES_END

#endif
