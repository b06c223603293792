#include <vector>

#include "vision/cascade/channels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/cascade/cpu_channels.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.hpp"

KCF_LANES_BEGIN
namespace {

/// Adds the channels of pixel `x` to its column's totals. `light` and `totals` are planar.
KCF_INLINE void add_pixel(const int* above, const int* level, const int* below, const float* light,
                          int* totals, std::ptrdiff_t width, std::ptrdiff_t x) {
  const auto grey = [=](int dx, int dy) {
    return (dy < 0 ? above : dy > 0 ? below : level)[x + dx];
  };
  const auto add = [=](int channel, int value) { totals[channel * width + x] += value; };
  gradient_channels(grey, add);
  colour_channels(light[x], light[width + x], light[2 * width + x], add);
}

/// Walks down the image with a few rows of scratch, so that it all stays in the cache.
class ChannelRows {
 public:
  explicit ChannelRows(const ByteImage& image)
      : image_(image),
        width_(image.bytes.width),
        grey_(3 * (width_ + 2)),
        light_(3 * width_),
        totals_(kChannels * width_) {
    load_grey(-1);
    load_grey(0);
  }

  /// Adds the channels of row `y` to the columns' totals. Rows must come in order.
  HWY_FLATTEN void add_row(int y) {
    load_grey(y + 1);
    load_light(y);
    const std::ptrdiff_t width = width_;
    const int* above = grey_row(y - 1);
    const int* level = grey_row(y);
    const int* below = grey_row(y + 1);
    const float* light = light_.data();
    int* totals = totals_.data();
#pragma omp simd
    for (std::ptrdiff_t x = 0; x < width; ++x)
      add_pixel(above, level, below, light, totals, width, x);
  }

  /// Turns the totals into row `y` of the integral images, and clears them.
  void integrate(const Plane<int>& channels, int y) {
    for (int channel = 0; channel < kChannels; ++channel) {
      const Plane<int> sums = channels.plane(channel);
      const int* column = &totals_[channel * width_];
      int row_sum = 0;
      for (int x = 1; x < sums.width; ++x, column += kCellSide) {
        row_sum += cell_mean(column[0] + column[1] + column[2] + column[3]);
        sums(x, y) = sums(x, y - 1) + row_sum;
      }
    }
    std::fill(totals_.begin(), totals_.end(), 0);
  }

 private:
  int* grey_row(int y) { return &grey_[(y + 3) % 3 * (width_ + 2) + 1]; }

  /// Calls `visit(image, x)` along a row, with the size of a pixel known to the compiler.
  template <typename Visit>
  void along_row(const Visit& visit) const {
    const auto with_channels = [&](int channels) {
      ByteImage image = image_;
      image.channels = channels;
      for (int x = 0; x < image.bytes.width; ++x) visit(image, x);
    };
    if (image_.channels == 1) return with_channels(1);
    if (image_.channels == 3) return with_channels(3);
    with_channels(4);
  }

  void load_grey(int y) {
    int* row = grey_row(y);
    const int source = reflect(y, image_.bytes.height);
    along_row([=](const ByteImage& image, int x) { row[x] = image.grey(x, source); });
    for (const int x : {-1, width_}) row[x] = row[reflect(x, width_)];
  }

  void load_light(int y) {
    const LinearLight& table = LinearLight::table();
    along_row([&, light = light_.data()](const ByteImage& image, int x) {
      for (int i = 0; i < 3; ++i)
        light[i * image.bytes.width + x] = table.of[image.colour(x, y, i)];
    });
  }

  ByteImage image_;
  int width_;
  std::vector<int> grey_;
  std::vector<float> light_;
  std::vector<int> totals_;
};

void make_channels(const ByteImage& image, const Plane<int>& channels) {
  for (int channel = 0; channel < kChannels; ++channel) {
    const Plane<int> sums = channels.plane(channel);
    std::fill_n(sums.data, sums.width, 0);
    for (int y = 1; y < sums.height; ++y) sums(0, y) = 0;
  }
  if (channels.width == 1 || channels.height == 1) return;
  ChannelRows rows(image);
  for (int cell = 0; cell + 1 < channels.height; ++cell) {
    for (int y = 0; y < kCellSide; ++y) rows.add_row(cell * kCellSide + y);
    rows.integrate(channels, cell + 1);
  }
}

}  // namespace
KCF_LANES_END

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(make_channels);

void integral_channels_on_cpu(const View& image, const View& channels) {
  HWY_DYNAMIC_DISPATCH(make_channels)(ByteImage(image), plane_of<int>(channels));
}

}  // namespace kcf
#endif
