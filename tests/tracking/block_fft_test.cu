// The fused kernel's transforms against the sums that define a DFT.

#define KCF_TEAM_SIZE 512

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <vector>

#include "cuda/engine/fused/block_fft.cuh"
#include "support/environment.hpp"

namespace kcf::test {
namespace {

constexpr float kGuard = 12345;
constexpr int kGuards = 1024;

// The planes stay in device memory.
template <int kSide, int kPlanes>
__global__ void __launch_bounds__(gpu::kTeamSize) forward_kernel(float* planes) {
  gpu::BlockFft<kSide>::template forward<kPlanes>(planes);
}

template <int kSide, int kPlanes>
__global__ void __launch_bounds__(gpu::kTeamSize) inverse_kernel(float* planes) {
  gpu::BlockFft<kSide>::template inverse<kPlanes>(planes);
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
  EXPECT_EQ(std::count(room.end() - kGuards, room.end(), kGuard), kGuards);
}

std::vector<double> random_plane(int side, int seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> value(-1, 1);
  std::vector<double> plane(side * side);
  for (double& cell : plane) cell = value(random);
  return plane;
}

/// The bins of no negative horizontal frequency, row by row, as pairs.
std::vector<double> plain_dft(int side, const std::vector<double>& plane) {
  std::vector<std::complex<double>> roots(side);
  for (int k = 0; k < side; ++k) roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / side);
  std::vector<double> spectrum;
  for (int v = 0; v < side; ++v) {
    for (int u = 0; u <= side / 2; ++u) {
      std::complex<double> sum = 0;
      for (int i = 0; i < side * side; ++i)
        sum += plane[i] * roots[(u * (i % side) + v * (i / side)) % side];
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

template <int kSide, int kPlanes>
void check_both_ways() {
  using Fft = gpu::BlockFft<kSide>;
  for (const bool forward : {true, false}) {
    std::vector<float> room(kPlanes * Fft::kRoomFloats, std::nanf(""));
    room.insert(room.end(), kGuards, kGuard);
    std::vector<std::vector<double>> expected;
    for (int i = 0; i < kPlanes; ++i) {
      const std::vector<double> plane = random_plane(kSide, i);
      const std::vector<double> spectrum = plain_dft(kSide, plane);
      std::ranges::copy(forward ? plane : spectrum, room.begin() + i * Fft::kPlaneFloats);
      expected.push_back(forward ? spectrum : plane);
    }
    run_block(forward ? forward_kernel<kSide, kPlanes> : inverse_kernel<kSide, kPlanes>, room);
    for (int i = 0; i < kPlanes; ++i) {
      // A bin's parts are about 13.
      EXPECT_LT(rms_error(&room[i * Fft::kPlaneFloats], expected[i]), forward ? 2e-5 : 1e-6)
          << "side " << kSide << ", plane " << i << (forward ? ", forward" : ", inverse");
    }
  }
}

class BlockFft : public testing::Test {
 protected:
  void SetUp() override { KCF_NEEDS_BACKEND(Backend::cuda); }
};

TEST_F(BlockFft, TransformsOnePlane) {
  check_both_ways<24, 1>();
  check_both_ways<32, 1>();
}

TEST_F(BlockFft, TransformsAsManyPlanesAsItHasThreadsFor) {
  check_both_ways<24, 19>();
  check_both_ways<32, 15>();
}

}  // namespace
}  // namespace kcf::test
