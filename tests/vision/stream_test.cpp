#include <cuda_runtime.h>

#include "kcf/brox_flow.hpp"
#include "kcf/integral.hpp"
#include "kcf/matcher.hpp"
#include "vision/detections.hpp"
#include "vision/placed.hpp"

namespace kcf::test {
namespace {

// A stream that is being captured refuses waits and allocations, and work on another stream would
// be missing from the graph. So this shows that a warm operator does none of those.
class CapturedOperator : public testing::Test {
 protected:
  void SetUp() override { KCF_NEEDS_BACKEND(Backend::cuda); }

  static Placed on_gpu(const cv::Mat& matrix) { return {matrix, Memory::device}; }

  /// `run(output, stream)` must write the same from a graph as it does directly.
  template <typename Run>
  static void expect_replay(const cv::Mat& zeros, const Run& run) {
    const Placed direct = on_gpu(zeros), replayed = on_gpu(zeros);
    run(direct, nullptr);
    const cv::Mat expected = direct.read();
    EXPECT_GT(cv::norm(expected), 0);

    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_NO_THROW(run(replayed, stream));
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    EXPECT_EQ(cv::norm(replayed.read()), 0);
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
    ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    EXPECT_EQ(cv::norm(replayed.read(), expected), 0);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
  }
};

TEST_F(CapturedOperator, Integral) {
  const Placed image = on_gpu(noise({33, 21}, CV_8UC1, 256, 1));
  expect_replay(cv::Mat1i(22, 34, 0),
                [&](View sums, Stream stream) { integral(image, sums, stream); });
}

TEST_F(CapturedOperator, Cascade) {
  const Placed image = on_gpu(texture({131, 87}, 5)), count = on_gpu(cv::Mat1i(1, 1, 0));
  SoftCascade cascade(random_model(131), {.scales = 7, .backend = Backend::cuda});
  expect_replay(cv::Mat1f(4, 5, 0.F), [&](View rows, Stream stream) {
    cascade.detect_into(image, {rows, count}, {{0, 0, 80, 80}, {50, 20, 70, 50}}, stream);
  });
}

TEST_F(CapturedOperator, Flow) {
  const Placed first = on_gpu(texture({33, 21}, 1)), second = on_gpu(texture({33, 21}, 2));
  BroxFlow flow({.backend = Backend::cuda});
  expect_replay(cv::Mat2f(21, 33, {0, 0}), [&](View result, Stream stream) {
    flow.compute_into(first, second, result, stream);
  });
}

TEST_F(CapturedOperator, Matcher) {
  const Placed query = on_gpu(noise({32, 50}, CV_8UC1, 256, 1));
  const Placed train = on_gpu(noise({32, 300}, CV_8UC1, 256, 2));
  const Placed distances = on_gpu(cv::Mat1f(50, 2, 0.F));
  Matcher matcher(Norm::hamming, Backend::cuda);
  expect_replay(cv::Mat1i(50, 2, 0), [&](View indices, Stream stream) {
    matcher.match_into(query, View(train), {indices, distances, {}, {}}, {.cross_check = true},
                       stream);
  });
}

}  // namespace
}  // namespace kcf::test
