#include "track/long_term/sketch.hpp"

#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "track/long_term/sketch.cpp"
#include <hwy/foreach_target.h>

#include "sampling/vector_lanes-inl.hpp"

KCF_LANES_BEGIN

void write_cells(const Pixel* pixels, int columns, int rows, float* cells) {
  constexpr float kChromaGain = 5;  // The weight of the opponent colours against grey.
  const int count = columns * rows;
  for (int y = 0; y < rows; ++y) {
    const Pixel* upper = pixels + y * Sketch::kPixels * Sketch::kPixels * columns;
    const Pixel* lower = upper + Sketch::kPixels * columns;
    float* row = cells + y * columns;
#pragma omp simd
    for (int x = 0; x < columns; ++x) {
      const auto sum = [&](int shift, int mask) KCF_LAMBDA {
        return (upper[2 * x] >> shift & mask) + (upper[2 * x + 1] >> shift & mask) +
               (lower[2 * x] >> shift & mask) + (lower[2 * x + 1] >> shift & mask);
      };
      const int blue_and_red = sum(0, 0xFF00FF);
      const int blue = blue_and_red & 0xFFFF;
      const int green = sum(8, 0xFF);
      const int red = blue_and_red >> 16;
      row[x] = static_cast<float>(blue + 2 * green + red) * (1.0F / 16) - 128;
      row[count + x] = static_cast<float>(red - green) * (kChromaGain / 8);
      row[2 * count + x] = static_cast<float>(2 * blue - green - red) * (kChromaGain / 16);
    }
  }
}

// A plane is taken as one long row, so the boxes that wrap around an edge are rated too.
void write_rates(const float* cells, int columns, int rows, Sketch wanted, float* rates) {
  constexpr int kSide = Sketch::kSide;
  constexpr int kCells = Sketch::kCells;
  constexpr float kFlat = 50;  // A variance, in squared grey levels, that counts as no pattern.
  std::array<float, Sketch::kPlanes> means{};
  float energy = kFlat * kCells;
  for (int plane = 0; plane < Sketch::kPlanes; ++plane) {
    float* values = &wanted.values[plane * kCells];
    means[plane] = std::accumulate(values, values + kCells, 0.0F) / kCells;
    for (int i = 0; i < kCells; ++i) {
      values[i] -= means[plane];
      energy += values[i] * values[i];
    }
  }

  // Until it has the rates, `rates` holds squares about those means, and then their sums downwards.
  const int size = columns * rows;
  for_lanes(size, [&](int i, int count) KCF_LAMBDA {
    Floats square = all(0.0F);
    for (int plane = 0; plane < Sketch::kPlanes; ++plane) {
      const Floats apart = load(cells + plane * size + i, count) - all(means[plane]);
      square = MulAdd(apart, apart, square);
    }
    store(square, rates + i, count);
  });
  const int starts = size - (kSide - 1) * columns;
  for_lanes(starts, [&](int i, int count) KCF_LAMBDA {
    Floats sum = all(0.0F);
    for (int y = 0; y < kSide; ++y) sum = sum + load(rates + i + y * columns, count);
    store(sum, rates + i, count);
  });
  for_lanes(starts - (kSide - 1), [&](int i, int count) KCF_LAMBDA {
    Floats energies = all(energy);
    for (int x = 0; x < kSide; ++x) energies = energies + load(rates + i + x, count);
    Floats products = all(0.0F);
    for (int line = 0; line < Sketch::kPlanes * kSide; ++line) {
      const float* row = cells + line / kSide * size + line % kSide * columns + i;
      Floats sum = all(0.0F);
      for (int x = 0; x < kSide; ++x)
        sum = MulAdd(all(wanted.values[line * kSide + x]), load(row + x, count), sum);
      products = products + sum;
    }
    store((products + products) / energies, rates + i, count);
  });
}

KCF_LANES_END

#if HWY_ONCE
namespace kcf {

HWY_EXPORT(write_cells);
HWY_EXPORT(write_rates);

void to_cells(const Pixel* pixels, int columns, int rows, float* cells) {
  HWY_DYNAMIC_DISPATCH(write_cells)(pixels, columns, rows, cells);
}

void rate_boxes(const float* cells, int columns, int rows, const Sketch& wanted, float* rates) {
  HWY_DYNAMIC_DISPATCH(write_rates)(cells, columns, rows, wanted, rates);
}

}  // namespace kcf
#endif
