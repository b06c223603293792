#include <cuda_runtime.h>

#include "core/shape.hpp"
#include "fft/planes.hpp"
#include "kcf/fft.hpp"
#include "support/environment.hpp"

namespace kcf::test {
namespace {

TEST(Cufft, ACapturedGraphOutlivesCallsWithOtherCounts) {
  KCF_NEEDS_BACKEND(Backend::cufft);
  const Shape shape{32, 32, 34, 40};
  const Matrix<float> input = noise({32, 32, 34, 5}, 1);
  const Matrix<float> real = copy_to(Memory::device, input);
  Matrix<Complex> spectrum(spectrum_shape(input.shape()), Memory::device);
  Matrix<float> restored(input.shape(), Memory::device);
  Matrix<float> window({32, 32});
  window.mat().setTo(1);

  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  auto fft = make_fft(Backend::cufft, stream);
  fft->init(shape.width, shape.height, shape.channels, shape.batch);
  fft->set_window(window);
  const auto round_trip = [&] {
    fft->forward_window(real, spectrum);
    fft->inverse(spectrum, restored);
  };
  round_trip();
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  const Matrix<float> direct = copy_to(Memory::host, restored);
  EXPECT_LT(max_difference(direct, input), 4e-6F);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  round_trip();
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);

  Matrix<float> other(shape, Memory::device);
  Matrix<Complex> other_spectrum(spectrum_shape(shape), Memory::device);
  for (int items = 1; items <= shape.batch; ++items) {
    other.set_batch(items);
    other_spectrum.set_batch(items);
    fft->forward_window(other, other_spectrum);
    fft->inverse(other_spectrum, other);
  }

  restored.copy_from(Matrix<float>(input.shape()));
  ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EQ(max_difference(restored, direct), 0);

  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  fft.reset();
  cudaStreamDestroy(stream);
}

}  // namespace
}  // namespace kcf::test
