// Sampling on the CPU, where gathers are slow. An upright patch mixes whole image rows with plain
// vector loads, and then picks its columns from the cache. A turned one loads its taps in pairs.
// The pixels equal `sample_by_taps`'s.
#if defined(KCF_SAMPLING_ROW_SAMPLING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KCF_SAMPLING_ROW_SAMPLING_INL
#undef KCF_SAMPLING_ROW_SAMPLING_INL
#else
#define KCF_SAMPLING_ROW_SAMPLING_INL
#endif

#include <hwy/cache_control.h>

#include "sampling/sampling-inl.hpp"

KCF_LANES_BEGIN

/// The longest run of an image row that is mixed. Past it, the taps alone cost less.
constexpr int kMaxRunBytes = 8192;

/// An image's rows are fetched so many rows of a patch before they are read.
constexpr int kRowsAhead = 6;

/// The taps of all columns or all rows of an upright patch.
struct TapTable {
  HWY_ALIGN std::int32_t first[kMaxPatchSide];
  HWY_ALIGN std::int32_t second[kMaxPatchSide];
  HWY_ALIGN std::int32_t weight[kMaxPatchSide];

  KCF_INLINE void set(int at, const Taps& taps) {
    store(taps.first, first + at);
    store(taps.second, second + at);
    store(taps.weight, weight + at);
  }
};

/// Gives the two taps of each patch pixel from one image plane, already mixed down the columns.
/// The plane has `kBytes` to an element, which covers 2^kShiftX by 2^kShiftY image pixels.
template <int kBytes, int kShiftX, int kShiftY>
class RowMixer {
 public:
  KCF_INLINE RowMixer(const ImageView& image, int plane, const TapTable& columns, int width)
      : width_(width), pitch_(image.pitches[plane]) {
    const int low = std::min(columns.first[0], columns.first[width - 1]) >> kShiftX;
    const int high = std::max(columns.second[0], columns.second[width - 1]) >> kShiftX;
    const int last = (image.right - image.left) >> kShiftX;
    run_ = image.planes[plane] + low * kBytes;
    // A short run is lengthened to a vector, as far as the row goes.
    bytes_ = std::min(std::max((high - low + 1) * kBytes, kVectorBytes), (last - low + 1) * kBytes);
    for (int x = 0; x < width; ++x) {
      offsets_[x][0] = ((columns.first[x] >> kShiftX) - low) * kBytes;
      offsets_[x][1] = ((columns.second[x] >> kShiftX) - low) * kBytes;
    }
  }

  /// Rows lie too far apart for the processor to see them coming.
  KCF_INLINE void prefetch(int row) const {
    const std::uint8_t* run = run_ + (row >> kShiftY) * pitch_;
    for (int i = 0; i < bytes_; i += 64) hwy::Prefetch(run + i);
    hwy::Prefetch(run + bytes_ - 1);
  }

  /// `to_bytes` turns a vector of stored pixels into bytes that can be mixed, each in its place.
  template <typename ToBytes>
  KCF_INLINE void mix(int first_row, int second_row, int weight, const ToBytes& to_bytes) {
    const std::uint8_t* upper = run_ + (first_row >> kShiftY) * pitch_;
    const std::uint8_t* lower = run_ + (second_row >> kShiftY) * pitch_;
    for (int i = 0; i < bytes_; i += kVectorBytes) {
      const int at = std::min(i, bytes_ - kVectorBytes);
      const Ints mixed =
          mix_bytes(to_bytes(read(upper + at)), to_bytes(read(lower + at)), all(weight));
      hn::StoreU(hn::BitCast(ByteTag(), mixed), ByteTag(), mixed_ + at);
    }
    for (int cell = 0, width = width_; cell < width; cell += kCell) {
      KCF_UNROLL
      for (int x = cell; x < cell + kCell; ++x) {
        std::memcpy(first_ + x, mixed_ + offsets_[x][0], 4);
        std::memcpy(second_ + x, mixed_ + offsets_[x][1], 4);
      }
    }
  }

  /// Whether the run holds a whole vector and fits the buffer.
  KCF_INLINE bool fits() const { return bytes_ >= kVectorBytes && bytes_ <= kMaxRunBytes; }

  /// The elements for `count` pixels from `x` of the row that was last mixed.
  KCF_INLINE Ints across(int x, int count, Ints weight) const {
    return mix_bytes(load(first_ + x, count), load(second_ + x, count), weight);
  }

 private:
  using ByteTag = hn::ScalableTag<std::uint8_t>;
  static constexpr int kVectorBytes = 4 * kLanes;

  static KCF_INLINE Ints read(const std::uint8_t* from) {
    return hn::BitCast(IntTag(), hn::LoadU(ByteTag(), from));
  }

  HWY_ALIGN std::int32_t first_[kMaxPatchSide];
  HWY_ALIGN std::int32_t second_[kMaxPatchSide];
  HWY_ALIGN std::uint8_t mixed_[kMaxRunBytes + 4];
  std::uint16_t offsets_[kMaxPatchSide][2];
  const std::uint8_t* run_;
  int bytes_;
  int width_;
  int pitch_;
};

/// Samples an upright patch and returns true, unless its window is too narrow or too wide.
template <PixelFormat kFormat>
HWY_NOINLINE bool sample_by_rows(const PatchTaps& taps, Pixel* patch) {
  constexpr bool kHasThird = plane_count(kFormat) == 3;
  constexpr bool kHasSecond = kHasThird || is_yuv(kFormat);
  constexpr PlaneShape kShape = plane_shape(kFormat, 1);
  TapTable columns;
  TapTable rows;
  for (int x = 0; x < taps.width; x += kLanes) columns.set(x, taps.columns(counting(x), all(0.0F)));
  for (int y = 0; y < taps.height; y += kLanes) rows.set(y, taps.rows(all(0.0F), counting(y)));

  const ImageView& image = taps.image;
  using FurtherMixer = RowMixer<kShape.bytes, kShape.shift_x, kShape.shift_y>;
  RowMixer<pixel_bytes(kFormat), 0, 0> plane(image, 0, columns, taps.width);
  FurtherMixer second(image, second_plane(kFormat), columns, kHasSecond ? taps.width : 1);
  FurtherMixer third(image, kHasThird ? 2 : 0, columns, kHasThird ? taps.width : 1);
  if (!plane.fits() || (kHasSecond && !second.fits())) return false;

  const auto as_stored = [](Ints stored) KCF_LAMBDA { return stored; };
  const auto to_bytes = [levels = image.levels](Ints stored) KCF_LAMBDA {
    if (!has_levels(kFormat)) return stored;
    return levelled(stored, levels) | ShiftLeft<16>(levelled(ShiftRight<16>(stored), levels));
  };
  for (int y = -kRowsAhead; y < taps.height; ++y) {
    if (const int ahead = y + kRowsAhead; ahead < taps.height) {
      const auto prefetch = [&](int row) KCF_LAMBDA {
        plane.prefetch(row);
        if (plane_count(kFormat) > 1) second.prefetch(row);
        if (kHasThird) third.prefetch(row);
      };
      if (ahead == 0 || rows.first[ahead] > rows.second[ahead - 1]) prefetch(rows.first[ahead]);
      prefetch(rows.second[ahead]);
    }
    if (y < 0) continue;
    plane.mix(rows.first[y], rows.second[y], rows.weight[y], to_bytes);
    if (kHasSecond) second.mix(rows.first[y], rows.second[y], rows.weight[y], as_stored);
    if (kHasThird) third.mix(rows.first[y], rows.second[y], rows.weight[y], as_stored);
    for_lanes(taps.width, [&](int x, int count) KCF_LAMBDA {
      const Ints weight = load(columns.weight + x);
      const Ints first = plane.across(x, count, weight);
      const Ints stored =
          joined<kFormat>(first, kHasSecond ? second.across(x, count, weight) : first,
                          kHasThird ? third.across(x, count, weight) : first);
      store(to_pixel<kFormat>(stored), patch + y * taps.width + x, count);
    });
  }
  return true;
}

/// `taps_at` for taps that are neighbours, even at the border, where one of them has no weight.
KCF_INLINE Taps neighbours_at(Floats at, int low, int high) {
  const Floats start = Min(Max(at + all(0.5F), all(low + 1.0F)), all(high + 1.0F));
  const Floats second = Min(whole_part(start), all(1.0F * high));
  const Ints first = truncated(second) - all(low + 1);
  return {first, first + all(1), truncated(MulAdd(start - second, all(256.0F), all(0.5F)))};
}

/// Samples a patch of packed colour at any angle, and returns true, if its taps are neighbours. One
/// load then brings two of them.
template <PixelFormat kFormat>
HWY_NOINLINE bool sample_by_pairs(const PatchTaps& taps, Pixel* patch) {
  constexpr int kBytes = pixel_bytes(kFormat);
  constexpr int kSpare = 8 - 2 * kBytes;
  const ImageView& image = taps.image;
  if (taps.spacing_x > 1 || taps.spacing_y > 1 || image.right == image.left ||
      image.bottom == image.top)
    return false;
  const int width = taps.width;
  const int pitch = image.pitches[0];
  // The spare bytes follow the upper pair and precede the lower one, so they lie in the image.
  const std::uint8_t* upper = image.planes[0];
  const std::uint8_t* lower = upper + pitch - kSpare;
  const std::int64_t last = (image.bottom - image.top - 1) * std::int64_t{pitch};
  const std::int64_t ahead = static_cast<std::int64_t>(kRowsAhead * taps.down.y) * pitch +
                             static_cast<std::int64_t>(kRowsAhead * taps.down.x) * kBytes;
  HWY_ALIGN std::int32_t offsets[kMaxPatchSide];
  HWY_ALIGN std::int32_t weights[2][kMaxPatchSide];
  HWY_ALIGN std::int32_t pairs[2][2 * kMaxPatchSide];
  for (int y = 0; y < taps.height; ++y, patch += width) {
    for (int x = 0; x < width; x += kLanes) {
      const Taps columns =
          neighbours_at(taps.across_at(counting(x), all(1.0F * y)), image.left, image.right);
      const Taps rows =
          neighbours_at(taps.down_at(counting(x), all(1.0F * y)), image.top, image.bottom);
      store(rows.first * all(pitch) + columns.first * all(kBytes), offsets + x);
      store(columns.weight, weights[0] + x);
      store(rows.weight, weights[1] + x);
    }
    for (int cell = 0; cell < width; cell += kCell) {
      const std::int64_t later = std::clamp(offsets[cell] + ahead, std::int64_t{0}, last);
      hwy::Prefetch(upper + later);
      hwy::Prefetch(lower + later);
      KCF_UNROLL
      for (int x = cell; x < cell + kCell; ++x) {
        std::memcpy(pairs[0] + 2 * x, upper + offsets[x], 8);
        std::memcpy(pairs[1] + 2 * x, lower + offsets[x], 8);
      }
    }
    for_lanes(width, [&](int x, int count) KCF_LAMBDA {
      Ints left[2];
      Ints right[2];
      for (const int row : {0, 1})
        hn::LoadInterleaved2(IntTag(), pairs[row] + 2 * x, left[row], right[row]);
      if constexpr (kBytes == 3) {
        right[0] = byte_of<3>(left[0]) | ShiftLeft<8>(right[0]);
        left[1] = (ShiftRight<16>(left[1]) & all(0xFFFF)) | ShiftLeft<16>(right[1]);
        right[1] = ShiftRight<8>(right[1]);
      }
      const Ints stored = mix_taps(left, right, load(weights[1] + x), load(weights[0] + x));
      store(to_pixel<kFormat>(stored), patch + x, count);
    });
  }
  return true;
}

/// Asks for the first plane's pixels along row `y` of a patch, at one point for each cell.
KCF_INLINE void prefetch_along(const PatchTaps& taps, int bytes, int y) {
  const ImageView& image = taps.image;
  for_lanes(taps.width / kCell, [&](int cell, int) KCF_LAMBDA {
    const Floats x = counting(cell) * all(1.0F * kCell);
    const Ints column = taps.columns(x, all(1.0F * y)).first * all(bytes);
    const Taps rows = taps.rows(x, all(1.0F * y));
    std::int32_t offsets[2 * kLanes];
    store(rows.first * all(image.pitches[0]) + column, offsets);
    store(rows.second * all(image.pitches[0]) + column, offsets + kLanes);
    KCF_UNROLL
    for (const std::int32_t offset : offsets) hwy::Prefetch(image.planes[0] + offset);
  });
}

/// Resamples the part of `image` at `at` into `patch`, which has the pixels of `grid`.
inline void sample_patch(const ImageView& image, const Placement& at, Grid grid, Pixel* patch) {
  const PatchTaps taps(image, at, grid);
  // The shortcuts keep tables of a patch's rows and columns.
  const bool is_small = std::max(taps.width, taps.height) <= kMaxPatchSide;
  with_format(image.format, [&](auto format) KCF_LAMBDA {
#if HWY_TARGET != HWY_SCALAR
    if (is_small && taps.is_upright() && sample_by_rows<format()>(taps, patch)) return;
#endif
    if constexpr (!is_yuv(format()) && pixel_bytes(format()) >= 3) {
      if (is_small && sample_by_pairs<format()>(taps, patch)) return;
    }
    for (int y = -kRowsAhead; y < taps.height; ++y) {
      if (y + kRowsAhead < taps.height) prefetch_along(taps, pixel_bytes(format()), y + kRowsAhead);
      if (y >= 0) sample_by_taps<format()>(taps, y, 1, patch + y * taps.width);
    }
  });
}

KCF_LANES_END

#endif
