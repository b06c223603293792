#include "kcf/fft.hpp"

#include <hwy/targets.h>

#include <future>

#include "core/shape.hpp"
#include "fft/planes.hpp"
#include "fft/transforms.hpp"
#include "support/environment.hpp"

namespace kcf::test {
namespace {

/// Checks all three transforms of `shape.batch` items, on an `fft` that is ready for them.
void expect_conformance(Fft& fft, Shape shape, Memory memory = Memory::host) {
  SCOPED_TRACE(testing::Message() << shape);
  const Matrix<float> input = noise(shape, shape.batch);
  const Matrix<float> window = noise({shape.width, shape.height}, 99);
  const Matrix<Complex> expected = direct_dft(input);
  // The bins of noise grow as the root of the area.
  const float tolerance = 4e-6F * std::sqrt(static_cast<float>(input.plane_stride()));

  const Matrix<float> real = copy_to(memory, input);
  Matrix<Complex> spectrum(spectrum_shape(shape), memory);
  fft.set_window(copy_to(memory, window));
  fft.forward_window(real, spectrum);
  EXPECT_LT(max_difference(spectrum, direct_dft(input, window.mat())), tolerance);
  fft.forward(real, spectrum);
  EXPECT_LT(max_difference(spectrum, expected), tolerance);
  EXPECT_EQ(max_difference(real, input), 0) << "a forward transform changed its input";

  Matrix<float> restored(shape, memory);
  spectrum.copy_from(expected);
  fft.inverse(spectrum, restored);
  EXPECT_LT(max_difference(restored, input), 4e-6F);
}

struct Route {
  Backend backend;
  Memory memory;
};

class EveryFft : public testing::TestWithParam<Route> {
 protected:
  void SetUp() override {
    KCF_NEEDS_BACKEND(GetParam().backend);
    if (memory != Memory::host) KCF_NEEDS_BACKEND(Backend::cufft);
    fft = make_fft(GetParam().backend);
  }

  void init(Shape shape) { fft->init(shape.width, shape.height, shape.channels, shape.batch); }

  const Memory memory = GetParam().memory;
  std::unique_ptr<Fft> fft;
};

TEST_P(EveryFft, MatchesTheDefinition) {
  const Shape shapes[] = {{32, 32, 34, 2}, {48, 48, 3, 1}, {32, 32, 1, 1}, {64, 24, 2, 2},
                          {30, 20, 2, 3},  {15, 9, 3, 3},  {7, 16, 1, 2},  {16, 7, 3, 1},
                          {37, 41, 1, 3},  {17, 1, 33, 3}, {32, 1, 2, 2},  {1, 9, 3, 3},
                          {1, 8, 1, 1},    {2, 2, 1, 1},   {2, 1, 1, 3},   {1, 1, 3, 3},
                          {128, 96, 1, 1}};
  for (const Shape& shape : shapes) {
    init(shape);
    expect_conformance(*fft, shape, memory);
  }
}

TEST_P(EveryFft, TakesAnyPartOfItsBatchInAnyOrder) {
  for (Shape shape : {Shape{16, 16, 2, 11}, Shape{5, 3, 3, 11}}) {
    init(shape);
    for (const int items : {1, 7, 11, 3, 10, 7}) {
      shape.batch = items;
      expect_conformance(*fft, shape, memory);
    }
  }
}

TEST_P(EveryFft, LeavesTheItemsAfterAPartialBatch) {
  const Shape shape{24, 16, 2, 4};
  init(shape);
  Matrix<float> real = copy_to(memory, noise(shape, 1));
  Matrix<float> restored(shape, memory);
  Matrix<Complex> spectrum(spectrum_shape(shape), memory);
  const auto use = [&](int items) {
    real.set_batch(items);
    restored.set_batch(items);
    spectrum.set_batch(items);
  };
  use(3);
  fft->forward(real, spectrum);
  fft->inverse(spectrum, restored);
  use(4);
  for (int channel = 0; channel < shape.channels; ++channel) {
    EXPECT_EQ(cv::norm(copy_to(Memory::host, spectrum).mat(channel, 3)), 0);
    EXPECT_EQ(cv::norm(copy_to(Memory::host, restored).mat(channel, 3)), 0);
    EXPECT_GT(cv::norm(copy_to(Memory::host, restored).mat(channel, 2)), 1);
  }
}

TEST_P(EveryFft, RepeatsExactlyOnSeveralThreadsAtOnce) {
  const Shape shape{32, 32, 5, 3};
  const Matrix<float> real = copy_to(memory, noise(shape, 1));
  const auto round_trip = [&] {
    const auto own = make_fft(GetParam().backend);
    own->init(shape.width, shape.height, shape.channels, shape.batch);
    Matrix<Complex> spectrum(spectrum_shape(shape), memory);
    Matrix<float> restored(shape, memory);
    own->forward(real, spectrum);
    own->inverse(spectrum, restored);
    return copy_to(Memory::host, restored);
  };
  std::future<Matrix<float>> results[4];
  for (auto& result : results) result = std::async(std::launch::async, round_trip);
  const Matrix<float> first = round_trip();
  for (auto& result : results) EXPECT_EQ(max_difference(result.get(), first), 0);
}

TEST_P(EveryFft, NamesWhatIsWrongAndStaysUsable) {
  const Shape shape{16, 16, 2, 2};
  Matrix<float> real(shape, memory);
  Matrix<Complex> spectrum(spectrum_shape(shape), memory);
  EXPECT_THAT([&] { fft->forward(real, spectrum); }, throws_naming("init"));
  EXPECT_THAT([&] { fft->set_window(Matrix<float>({16, 16})); }, throws_naming("init"));

  init(shape);
  EXPECT_THAT([&] { init({16, 0}); }, throws_naming("positive", "16x0"));
  EXPECT_THAT([&] { init({65536, 65536}); }, throws_naming("at most", "65536x65536"));
  EXPECT_THAT([&] { fft->forward_window(real, spectrum); }, throws_naming("set_window"));
  EXPECT_THAT([&] { fft->set_window(Matrix<float>({16, 8})); }, throws_naming("16x16", "16x8"));
  for (const Shape& wrong : {Shape{16, 8, 2, 2}, Shape{16, 16, 1, 2}, Shape{16, 16, 2, 3}}) {
    Matrix<float> other(wrong, memory);
    Matrix<Complex> other_spectrum(spectrum_shape(wrong), memory);
    EXPECT_THAT([&] { fft->forward(other, other_spectrum); }, throws_naming("prepared for"));
    EXPECT_THAT([&] { fft->inverse(other_spectrum, real); }, throws_naming("spectrum", "9x16"));
  }
  EXPECT_THAT([&] { fft->forward(Matrix<float>(), spectrum); }, throws_naming("prepared for"));
  expect_conformance(*fft, shape, memory);

  init(shape);
  EXPECT_THAT([&] { fft->forward_window(real, spectrum); }, throws_naming("set_window"));
}

TEST_P(EveryFft, RefusesMemoryThatItCannotReach) {
  KCF_NEEDS_BACKEND(Backend::cufft);
  const Memory foreign = is_gpu(GetParam().backend) ? Memory::host : Memory::device;
  init({8, 8});
  Matrix<float> real({8, 8}, foreign);
  Matrix<Complex> spectrum({5, 8}, memory);
  EXPECT_THAT([&] { fft->forward(real, spectrum); }, throws_naming("cannot read"));
  EXPECT_THAT([&] { fft->inverse(spectrum, real); }, throws_naming("cannot read"));
}

constexpr Route kRoutes[] = {{Backend::cpu, Memory::host},     {Backend::cpu, Memory::mapped},
                             {Backend::opencv, Memory::host},  {Backend::fftw, Memory::host},
                             {Backend::cufft, Memory::mapped}, {Backend::cufft, Memory::device}};

std::string route_name(const testing::TestParamInfo<Route>& route) {
  const char* memories[] = {"_host", "_mapped", "_device"};
  return to_string(route.param.backend) +
         std::string(memories[static_cast<int>(route.param.memory)]);
}

INSTANTIATE_TEST_SUITE_P(, EveryFft, testing::ValuesIn(kRoutes), route_name);

// `make_simd_fft` comes from this program's own copy of the kernels, so the choice of instruction
// set reaches it whether Highway is a shared or a static library.
TEST(SimdFft, MatchesTheDefinitionAtEverySizeOnEveryInstructionSet) {
  std::vector<int> sides;
  for (int side = 1; side <= 256; ++side) {
    if (simd_fft_covers(side, 32)) sides.push_back(side);
  }
  ASSERT_THAT(sides, testing::ElementsAre(16, 24, 32, 40, 48, 64));

  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    const auto fft = make_simd_fft();
    for (const int width : sides) {
      for (const int height : sides) {
        fft->init(width, height, 2, 1);
        expect_conformance(*fft, {width, height, 2});
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

// A sub-pixel shift by phase leaves such a spectrum.
TEST(SimdFft, InvertsASpectrumWithoutSymmetryAsOpenCvDoes) {
  Matrix<float> planes[] = {Matrix<float>({32, 24}), Matrix<float>({32, 24})};
  const std::unique_ptr<Fft> ffts[] = {make_simd_fft(), make_opencv_fft()};
  for (int i = 0; i < 2; ++i) {
    Matrix<Complex> spectrum({17, 24});
    cv::RNG(1).fill(spectrum.mat(), cv::RNG::UNIFORM, -30, 30);
    ffts[i]->init(32, 24, 1, 1);
    ffts[i]->inverse(spectrum, planes[i]);
  }
  EXPECT_LT(max_difference(planes[0], planes[1]), 4e-6F);
}

TEST(MakeFft, MakesExactlyTheAvailableBackEnds) {
  for (const Backend backend :
       {Backend::cpu, Backend::opencv, Backend::fftw, Backend::cufft, Backend::cuda}) {
    if (is_available(backend)) {
      EXPECT_NE(make_fft(backend), nullptr);
    } else {
      EXPECT_THROW(make_fft(backend), Unavailable) << to_string(backend);
    }
  }
  EXPECT_NE(make_fft(Backend::automatic), nullptr);
}

}  // namespace
}  // namespace kcf::test
