// The fused kernel's transforms against the sums that define a DFT.

#define KCF_TEAM_SIZE 1024

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <vector>

#include "cuda/tracking/block_fft.cuh"
#include "support/environment.hpp"

namespace kcf::test {
namespace {

using gpu::kBinColumns;
using gpu::kPlaneFloats;
using gpu::kSide;

constexpr int kCells = kSide * kSide;
constexpr float kGuard = 12345;

// The planes stay in device memory, so that a GPU with little shared memory runs the test too.
template <int kPlanes>
__global__ void __launch_bounds__(gpu::kTeamSize) forward_kernel(float* planes) {
  gpu::forward_planes<kPlanes>(planes);
}

__global__ void __launch_bounds__(gpu::kTeamSize) inverse_kernel(float* plane) {
  gpu::inverse_of_plane(plane);
}

/// The room that so many planes need, full of NaN, and then a plane's worth of guards.
std::vector<float> room_for(int planes) {
  std::vector<float> room((planes + planes % 2) * kPlaneFloats, std::nanf(""));
  room.insert(room.end(), kPlaneFloats, kGuard);
  return room;
}

void run_block(void (*kernel)(float*), std::vector<float>& room) {
  const std::size_t bytes = room.size() * sizeof(float);
  float* on_device = nullptr;
  ASSERT_EQ(cudaMalloc(&on_device, bytes), cudaSuccess);
  EXPECT_EQ(cudaMemcpy(on_device, room.data(), bytes, cudaMemcpyHostToDevice), cudaSuccess);
  kernel<<<1, gpu::kTeamSize>>>(on_device);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(cudaMemcpy(room.data(), on_device, bytes, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_EQ(cudaFree(on_device), cudaSuccess);
  EXPECT_EQ(std::count(room.end() - kPlaneFloats, room.end(), kGuard), kPlaneFloats);
}

std::vector<double> random_plane(int seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> value(-1, 1);
  std::vector<double> plane(kCells);
  for (double& cell : plane) cell = value(random);
  return plane;
}

/// The bins of no negative horizontal frequency, row by row, as pairs.
std::vector<double> plain_dft(const std::vector<double>& plane) {
  std::complex<double> roots[kSide];
  for (int k = 0; k < kSide; ++k) roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / kSide);
  std::vector<double> spectrum;
  for (int v = 0; v < kSide; ++v) {
    for (int u = 0; u < kBinColumns; ++u) {
      std::complex<double> sum = 0;
      for (int i = 0; i < kCells; ++i)
        sum += plane[i] * roots[(u * (i % kSide) + v * (i / kSide)) % kSide];
      spectrum.insert(spectrum.end(), {sum.real(), sum.imag()});
    }
  }
  return spectrum;
}

double rms_error(const float* values, const std::vector<double>& expected) {
  double sum = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) sum += std::pow(values[i] - expected[i], 2);
  return std::sqrt(sum / static_cast<double>(expected.size()));
}

template <int kPlanes>
void check_forward() {
  std::vector<float> room = room_for(kPlanes);
  for (int i = 0; i < kPlanes; ++i)
    std::copy_n(random_plane(i).begin(), kCells, room.begin() + i * kPlaneFloats);
  run_block(forward_kernel<kPlanes>, room);
  for (int i = 0; i < kPlanes; ++i) {
    // A bin's parts are about 13.
    EXPECT_LT(rms_error(&room[i * kPlaneFloats], plain_dft(random_plane(i))), 2e-5)
        << "plane " << i;
  }
}

class BlockFft : public testing::Test {
 protected:
  void SetUp() override { KCF_NEEDS_BACKEND(Backend::cuda); }
};

TEST_F(BlockFft, TransformsOnePlane) { check_forward<1>(); }

TEST_F(BlockFft, TransformsAnOddNumberOfPlanes) { check_forward<5>(); }

TEST_F(BlockFft, TransformsAnEvenNumberOfPlanes) { check_forward<30>(); }

TEST_F(BlockFft, InvertsASpectrum) {
  const std::vector<double> plane = random_plane(0);
  std::vector<float> room = room_for(1);
  std::copy_n(plain_dft(plane).begin(), kPlaneFloats, room.begin());
  run_block(inverse_kernel, room);
  EXPECT_LT(rms_error(room.data(), plane), 1e-6);
}

}  // namespace
}  // namespace kcf::test
