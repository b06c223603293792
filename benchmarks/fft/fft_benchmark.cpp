// Times each transform on the planes that the trackers use. Names end in side/channels/items.

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include <opencv2/core.hpp>

#include "core/shape.hpp"
#include "core/text.hpp"
#include "fft/transforms.hpp"

#ifdef KCF_WITH_FFTW
#include <fftw3.h>
#endif

namespace kcf {
namespace {

Shape shape_of(const benchmark::State& state) {
  const auto side = static_cast<int>(state.range(0));
  return {side, side, static_cast<int>(state.range(1)), static_cast<int>(state.range(2))};
}

Matrix<float> noise(const Shape& shape, Memory memory = Memory::host) {
  Matrix<float> host(shape);
  cv::randu(cv::Mat(1, static_cast<int>(host.size()), CV_32FC1, host.data()), -1, 1);
  Matrix<float> matrix(shape, memory);
  matrix.copy_from(host);
  return matrix;
}

/// Times `forward_window`, or that and `inverse`: an inverse alone would run on its own leavings.
void time_transform(benchmark::State& state, Fft& fft, Memory memory, bool round_trip) {
  const Shape shape = shape_of(state);
  const Matrix<float> real = noise(shape, memory);
  Matrix<float> restored(shape, memory);
  Matrix<Complex> spectrum(spectrum_shape(shape), memory);
  fft.init(shape.width, shape.height, shape.channels, shape.batch);
  fft.set_window(noise({shape.width, shape.height}));
  const auto step = [&] {
    fft.forward_window(real, spectrum);
    if (round_trip) fft.inverse(spectrum, restored);
  };

  // A copy waits for the GPU. Once in so many steps, it costs little.
  constexpr int kStepsPerWait = 100;
  const Matrix<float> from({1}, memory);
  Matrix<float> to({1});
  step();
  to.copy_from(from);
  while (state.KeepRunningBatch(kStepsPerWait)) {
    for (int i = 0; i < kStepsPerWait; ++i) step();
    to.copy_from(from);
  }
  const std::size_t bytes = real.size() * sizeof(float) + spectrum.size() * sizeof(Complex);
  state.SetBytesProcessed(state.iterations() * bytes * (round_trip ? 2 : 1));
}

template <typename Function>
benchmark::internal::Benchmark* add(const std::string& name, Function function) {
  return benchmark::RegisterBenchmark(name.c_str(), function)
      ->Unit(benchmark::kMicrosecond)
      ->Args({32, 34, 1})
      ->Args({48, 34, 1});
}

template <typename MakeFft>
void add_transform(const std::string& name, Memory memory, MakeFft make) {
  for (const bool round_trip : {false, true}) {
    auto* added = add(text(round_trip ? "round_trip/" : "forward/", name),
                      [=](auto& state) { time_transform(state, *make(), memory, round_trip); });
    added->Args({32, 1, 1});
    if (memory != Memory::host) added->Args({32, 34, 256})->UseRealTime();
  }
}

void add_instruction_sets() {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    if ((target & HWY_TARGETS) == 0) continue;
    add_transform(text("cpu_", hwy::TargetName(target)), Memory::host, [target] {
      hwy::SetSupportedTargetsForTest(target);
      return make_simd_fft();
    });
  }
}

void add_libraries() {
  for (const Backend backend : available_backends()) {
    const auto make = [backend] { return make_fft(backend); };
    if (backend == Backend::cufft) {
      add_transform("cufft_device", Memory::device, make);
      add_transform("cufft_mapped", Memory::mapped, make);
    } else if (backend == Backend::opencv || backend == Backend::fftw) {
      add_transform(to_string(backend), Memory::host, make);
    }
  }
}

#ifdef KCF_WITH_FFTW
enum class Layout {
  planar,
  interleaved,
  paired  ///< Interleaved, and two channels as one complex one. The spectra come out entangled.
};

/// Times FFTW's bare forward transform, without a window.
void time_layout(benchmark::State& state, Layout layout) {
  const Shape shape = shape_of(state);
  Matrix<float> real = noise(shape);
  Matrix<Complex> spectrum(spectrum_shape(shape));
  float* in = real.data();
  auto* out = reinterpret_cast<fftwf_complex*>(spectrum.data());
  const int sides[] = {shape.height, shape.width};
  const int count = layout == Layout::paired ? shape.channels / 2 : shape.channels;
  fftwf_plan plan = nullptr;
  if (layout == Layout::planar) {
    plan = fftwf_plan_many_dft_r2c(2, sides, count, in, nullptr, 1, real.plane_stride(), out,
                                   nullptr, 1, spectrum.plane_stride(), FFTW_ESTIMATE);
  } else if (layout == Layout::interleaved) {
    plan = fftwf_plan_many_dft_r2c(2, sides, count, in, nullptr, count, 1, out, nullptr, count, 1,
                                   FFTW_ESTIMATE);
  } else {
    plan = fftwf_plan_many_dft(2, sides, count, reinterpret_cast<fftwf_complex*>(in), nullptr,
                               count, 1, out, nullptr, count, 1, FFTW_FORWARD, FFTW_ESTIMATE);
  }
  while (state.KeepRunning()) fftwf_execute(plan);
  fftwf_destroy_plan(plan);
}

void add_layouts() {
  add("layout/planar", [](auto& state) { time_layout(state, Layout::planar); });
  add("layout/interleaved", [](auto& state) { time_layout(state, Layout::interleaved); });
  add("layout/paired", [](auto& state) { time_layout(state, Layout::paired); });
}
#endif

}  // namespace
}  // namespace kcf

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  kcf::add_instruction_sets();
  kcf::add_libraries();
#ifdef KCF_WITH_FFTW
  kcf::add_layouts();
#endif
  benchmark::RunSpecifiedBenchmarks();
}
