// Times each operator on the GPU, by the clock on the wall, from the call until the stream has
// finished. The data stay on the device, so no copy counts. torch_matcher.py is the matcher's peer.

#include <benchmark/benchmark.h>
#include <cuda_runtime.h>

#ifdef KCF_WITH_NPP
#include <nppi_statistics_functions.h>
#endif

#include "core/text.hpp"
#include "kcf/brox_flow.hpp"
#include "kcf/integral.hpp"
#include "kcf/matrix.hpp"
#include "workloads.hpp"

namespace kcf::workloads {
namespace {

class OnGpu {
 public:
  explicit OnGpu(const cv::Mat& host)
      : block_({static_cast<int>(host.total() * host.elemSize() / sizeof(float) + 1)},
               Memory::device),
        view_(View::on_device(block_.device_data(), host.size(), host.type())) {
    cudaMemcpy(view_.data(), host.data, host.total() * host.elemSize(), cudaMemcpyHostToDevice);
  }
  OnGpu(int rows, int columns, int type) : OnGpu(cv::Mat::zeros(rows, columns, type)) {}

  operator View() const { return view_; }

 private:
  Matrix<float> block_;
  View view_;
};

template <typename Run>
void time_calls(benchmark::State& state, const Run& run) {
  const auto finish = [&] {
    run();
    const cudaError_t status = cudaStreamSynchronize(nullptr);
    if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
  };
  finish();
  while (state.KeepRunning()) finish();
}

template <typename Integrate>
void time_integral(benchmark::State& state, const Integrate& integrate) {
  const OnGpu image(full_hd());
  const OnGpu sums(1081, 1921, CV_32SC1);
  time_calls(state, [&] { integrate(image, sums); });
  state.SetBytesProcessed(state.iterations() * (1920 * 1080 + 1921 * 1081 * sizeof(int)));
}

void integral_kcf(benchmark::State& state) {
  time_integral(state, [](const View& image, const View& sums) { integral(image, sums); });
}

#ifdef KCF_WITH_NPP
void integral_npp(benchmark::State& state) {
  cudaDeviceProp gpu{};
  cudaGetDeviceProperties(&gpu, 0);
  NppStreamContext context{};
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  time_integral(state, [&](const View& image, const View& sums) {
    const NppStatus status = nppiIntegral_8u32s_C1R_Ctx(
        static_cast<const Npp8u*>(image.data()), image.pitch(), static_cast<Npp32s*>(sums.data()),
        sums.pitch(), {image.size().width, image.size().height}, 0, context);
    if (status != NPP_SUCCESS) throw Error(text("NPP failed with status ", status));
  });
}
BENCHMARK(integral_npp)->UseRealTime();
#endif

void cascade(benchmark::State& state) {
  SoftCascade detector(pedestrian_model(), {.backend = Backend::cuda});
  const OnGpu image(street());
  const OnGpu rows(256, 5, CV_32FC1);
  const OnGpu count(1, 1, CV_32SC1);
  time_calls(state, [&] { detector.detect_into(image, {rows, count}); });
}

void flow(benchmark::State& state) {
  BroxFlow brox({.backend = Backend::cuda});
  const OnGpu first(urban(10));
  const OnGpu second(urban(11));
  const OnGpu result(480, 640, CV_32FC2);
  time_calls(state, [&] { brox.compute_into(first, second, result); });
}

/// The argument is k.
void match(benchmark::State& state, Norm norm) {
  Matcher matcher(norm, Backend::cuda);
  const OnGpu query(descriptors(norm));
  const OnGpu train(descriptors(norm));
  const OnGpu indices(10'000, state.range(), CV_32SC1);
  const OnGpu distances(10'000, state.range(), CV_32FC1);
  time_calls(state, [&] { matcher.match_into(query, View(train), {indices, distances, {}, {}}); });
}

BENCHMARK(integral_kcf)->UseRealTime();
BENCHMARK(cascade)->UseRealTime();
BENCHMARK(flow)->UseRealTime();
BENCHMARK_CAPTURE(match, hamming, Norm::hamming)->Arg(2)->Arg(100)->UseRealTime();
BENCHMARK_CAPTURE(match, l2, Norm::l2)->Arg(2)->Arg(100)->UseRealTime();
BENCHMARK_CAPTURE(match, l1, Norm::l1)->Arg(2)->UseRealTime();

}  // namespace
}  // namespace kcf::workloads
