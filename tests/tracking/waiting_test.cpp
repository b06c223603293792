// What the GPU engine waits for, and what it does not.

#include <cuda_runtime.h>
#include <dlfcn.h>
#include <sys/resource.h>

#include <chrono>
#include <future>
#include <thread>

#include "support/device_image.hpp"
#include "tracking/fixtures.hpp"

namespace kcf::test {
namespace {

using namespace std::chrono_literals;

using Waiting = EveryTracker;
KCF_INSTANTIATE_ON(Waiting, Backend::cufft, Backend::cuda);

using OwnedStream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;

OwnedStream make_stream() {
  cudaStream_t stream = nullptr;
  EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  return {stream, cudaStreamDestroy};
}

void queue_pause(cudaStream_t stream) {
  const auto pause = [](void*) { std::this_thread::sleep_for(100ms); };
  ASSERT_EQ(cudaLaunchHostFunc(stream, pause, nullptr), cudaSuccess);
}

TEST_P(Waiting, ADeviceFrameIsReadAfterTheWorkOnItsStream) {
  const OwnedStream own = make_stream();
  const DeviceImage moved(scene.shifted(6, 4));
  // The frame's stream, and the one given to `submit`. Null is the legacy stream.
  const std::array<std::pair<Stream, Stream>, 3> cases{
      {{own.get(), nullptr}, {nullptr, own.get()}, {nullptr, nullptr}}};
  for (const auto& [of_frame, of_call] : cases) {
    const DeviceImage late(scene.frame());
    MultiTracker many(options());
    many.add(scene.frame(), scene.box());
    many.update(scene.frame());
    cudaStream_t stream = of_frame != nullptr ? of_frame : of_call;
    queue_pause(stream);
    ASSERT_EQ(cudaMemcpyAsync(late.data(), moved.data(), moved.bytes(), cudaMemcpyDefault, stream),
              cudaSuccess);
    many.submit(late.frame(PixelFormat::bgr8, of_frame), of_call);
    EXPECT_GT(overlap(many.collect().at(0).box, scene.box() + cv::Point2f(6, 4)), 0.8F);
  }
}

TEST_P(Waiting, AHostFrameIsReadAfterTheWorkOnTheCallersStream) {
  const OwnedStream stream = make_stream();
  for (const bool page_locked : {false, true}) {
    std::pair<cv::Mat, cv::Mat> copy{scene.shifted(6, 4), scene.frame()};
    Matrix<float> locked({320 * 240}, Memory::mapped);
    if (page_locked) copy.second = cv::Mat(240, 320, CV_8UC3, locked.data());
    scene.frame().copyTo(copy.second);
    MultiTracker many(options());
    many.add(copy.second, scene.box());
    queue_pause(stream.get());
    const auto write = [](void* data) {
      auto& [from, to] = *static_cast<std::pair<cv::Mat, cv::Mat>*>(data);
      from.copyTo(to);
    };
    ASSERT_EQ(cudaLaunchHostFunc(stream.get(), write, &copy), cudaSuccess);
    many.submit(copy.second, stream.get());
    EXPECT_GT(overlap(many.collect().at(0).box, scene.box() + cv::Point2f(6, 4)), 0.8F);
  }
}

TEST_P(Waiting, NothingWaitsForTheLegacyStream) {
  Options settings = options();
  settings.long_term = true;
  MultiTracker many(settings);
  // The legacy stream is held until the calls are through, or until it is clear that they are
  // stuck.
  struct Gate {
    std::promise<void> open;
    bool gave_up = false;
  } gate;
  const auto hold = [](void* data) {
    auto& held = *static_cast<Gate*>(data);
    held.gave_up = held.open.get_future().wait_for(5s) == std::future_status::timeout;
  };
  ASSERT_EQ(cudaLaunchHostFunc(cudaStreamLegacy, hold, &gate), cudaSuccess);
  many.add(scene.frame(), scene.box());
  many.update(scene.frame());
  many.inspect(scene.frame(), 0);
  many.add_many(scene.frame(), std::vector(70, scene.box()));
  many.update(scene.frame());
  for (int i = 0; i < 4; ++i) many.update(scene.background());
  gate.open.set_value();
  ASSERT_EQ(cudaStreamSynchronize(cudaStreamLegacy), cudaSuccess);
  EXPECT_FALSE(gate.gave_up);
}

TEST_P(Waiting, ALongWaitSleeps) {
  const OwnedStream stream = make_stream();
  const DeviceImage image(scene.frame());
  MultiTracker many(options());
  many.add(scene.frame(), scene.box());
  for (int i = 0; i < 5; ++i) queue_pause(stream.get());
  many.submit(image.frame(PixelFormat::bgr8), stream.get());
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_THREAD, &before);
  many.collect();
  getrusage(RUSAGE_THREAD, &after);
  EXPECT_GT(after.ru_nvcsw - before.ru_nvcsw, 10);
}

/// Making another GPU current on the way out would open a context on it.
TEST_P(Waiting, AThreadWithoutAContextIsLeftWithout) {
  using GetContext = int(void**);
  auto* current = reinterpret_cast<GetContext*>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "cuCtxGetCurrent"));
  ASSERT_NE(current, nullptr);
  void* context = static_cast<void*>(&context);
  std::thread([&] {
    started().update(scene.frame());
    current(&context);
  }).join();
  EXPECT_EQ(context, nullptr);
}

}  // namespace
}  // namespace kcf::test
