#include <cstdint>
#include <opencv2/core.hpp>

#include "core/module.hpp"
#include "kcf/frame.hpp"
#include "kcf/matrix.hpp"
#include "support/environment.hpp"

namespace kcf::test {
namespace {

TEST(Matrix, IsZeroedAlignedAndPlanar) {
  Matrix<Complex> matrix({5, 3, 2, 4});
  EXPECT_EQ(matrix.row_stride(), 5U);
  EXPECT_EQ(matrix.plane_stride(), 15U);
  EXPECT_EQ(matrix.item_stride(), 30U);
  ASSERT_EQ(matrix.size(), 120U);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(matrix.data()) % 64, 0U);
  EXPECT_EQ(std::count(matrix.data(), matrix.data() + 120, Complex()), 120);

  matrix.mat(1, 3).at<cv::Vec2f>(2, 4) = {7, 8};
  EXPECT_EQ(matrix.data()[119], Complex(7, 8));
}

TEST(Matrix, ShrinksAndRegrowsItsBatchInPlace) {
  Matrix<float> matrix({2, 2, 1, 3});
  const float* data = matrix.data();
  matrix.set_batch(1);
  EXPECT_EQ(matrix.size(), 4U);
  EXPECT_THAT([&] { matrix.mat(0, 1); }, throws_naming("item 1"));
  matrix.set_batch(3);
  EXPECT_EQ(matrix.data(), data);
  EXPECT_THAT([&] { matrix.set_batch(4); }, throws_naming("1..3", "4"));
  EXPECT_THAT([&] { matrix.set_batch(0); }, throws_naming("1..3", "0"));
}

TEST(Matrix, MovesItsStorage) {
  Matrix<float> from({4, 4});
  const float* data = from.data();
  const Matrix<float> to = std::move(from);
  EXPECT_EQ(to.data(), data);
  EXPECT_EQ(from.size(), 0U);  // NOLINT(bugprone-use-after-move): the header promises it
}

TEST(Matrix, NamesWhatIsWrong) {
  EXPECT_THAT([] { Matrix<float>({4, -1}); }, throws_naming("positive", "4x-1"));
  EXPECT_THROW(Matrix<float>({1 << 30, 1 << 30, 1 << 30, 1 << 30}), OutOfMemory);
  Matrix<float> matrix({4, 4});
  EXPECT_THAT([&] { matrix.copy_from(Matrix<float>({2, 8})); }, throws_naming("2x8", "4x4"));
  EXPECT_THAT([&] { matrix.device_data(); }, throws_naming("host memory"));
  EXPECT_THAT([&] { matrix.mat(1); }, throws_naming("channel 1"));
  EXPECT_THROW(Matrix<float>().mat(), InvalidArgument);
}

TEST(Matrix, NeedsAGpuForMappedAndDeviceMemory) {
  if (is_available(Backend::cuda)) GTEST_SKIP() << "a GPU works here";
  EXPECT_THROW(Matrix<float>({4, 4}, Memory::mapped), Unavailable);
  EXPECT_THROW(Matrix<float>({4, 4}, Memory::device), Unavailable);
}

TEST(Matrix, SharesMappedMemoryWithTheGpu) {
  KCF_NEEDS_BACKEND(Backend::cuda);
  Matrix<float> mapped({3, 2}, Memory::mapped);
  Matrix<float> device({3, 2}, Memory::device);
  Matrix<float> host({3, 2});
  EXPECT_EQ(mapped.mat().ptr<float>(), mapped.device_data());
  EXPECT_THAT([&] { device.data(); }, throws_naming("device memory"));

  host.mat().setTo(1);
  host.copy_from(device);
  EXPECT_EQ(cv::countNonZero(host.mat()), 0);
  mapped.mat().at<float>(1, 2) = 5;
  device.copy_from(mapped);
  host.copy_from(device);
  EXPECT_EQ(host.data()[5], 5);
}

TEST(Matrix, LeavesTheGpuUsableWhenItIsFull) {
  KCF_NEEDS_BACKEND(Backend::cuda);
  EXPECT_THROW(Matrix<float>({1 << 20, 1 << 20}, Memory::device), OutOfMemory);
  EXPECT_NO_THROW(Matrix<float>({4, 4}, Memory::device));
}

TEST(Frame, ViewsARegionOfAnImage) {
  const cv::Mat image(20, 30, CV_8UC3);
  const Frame frame(image(cv::Rect(4, 2, 10, 8)));
  EXPECT_EQ(frame.data(), image.ptr(2, 4));
  EXPECT_EQ(frame.size(), cv::Size(10, 8));
  EXPECT_EQ(frame.pitch(), 90U);
  EXPECT_FALSE(frame.is_on_device());
}

TEST(Frame, TakesItsFormatFromTheImage) {
  const auto format = [](int type) { return to_string(Frame(cv::Mat(2, 2, type)).format()); };
  EXPECT_STREQ(format(CV_8UC1), "gray8");
  EXPECT_STREQ(format(CV_16UC1), "gray16");
  EXPECT_STREQ(format(CV_8UC3), "bgr8");
  EXPECT_STREQ(format(CV_8UC4), "bgra8");
  EXPECT_THAT([&] { format(CV_32FC3); }, throws_naming("CV_8UC3", "CV_32FC3"));
  EXPECT_THAT([] { Frame{cv::Mat()}; }, throws_naming("empty"));
}

TEST(Frame, FindsChromaAfterLumaAndKeepsItsStream) {
  char pixels[8 * 6] = {};
  auto* const stream = reinterpret_cast<Stream>(pixels);
  const Frame frame = Frame::on_device(pixels, {6, 4}, 8, PixelFormat::nv12, stream);
  EXPECT_EQ(frame.planes()[1].data, pixels + 32);
  EXPECT_EQ(frame.planes()[1].pitch, 8U);
  EXPECT_TRUE(frame.is_on_device());
  EXPECT_EQ(frame.stream(), stream);
}

TEST(Frame, NamesWhatIsWrong) {
  const char pixels[1] = {};
  const auto view = [](const void* data, cv::Size size, std::size_t pitch) {
    return [=] { Frame::on_host(data, size, pitch, PixelFormat::rgb8); };
  };
  EXPECT_THAT(view(nullptr, {4, 4}, 12), throws_naming("null"));
  EXPECT_THAT(view(pixels, {0, 4}, 12), throws_naming("0x4"));
  EXPECT_THAT(view(pixels, {4, Frame::kMaxSide + 1}, 12), throws_naming("16384", "16385"));
  EXPECT_THAT(view(pixels, {4, 4}, 11), throws_naming("pitch", "11", "12"));
  EXPECT_THAT(view(pixels, {4, 4}, 1 << 30), throws_naming("2 GiB"));
  EXPECT_THAT([&] { Frame::on_host(pixels, 5, pixels, 5, {5, 4}); }, throws_naming("chroma", "6"));
}

TEST(Backend, ParsesItsOwnNamesAndListsThemForOthers) {
  for (const char* name : {"cpu", "opencv", "fftw", "cufft", "cuda", "automatic"}) {
    EXPECT_STREQ(to_string(parse_backend(name)), name);
  }
  EXPECT_EQ(parse_backend("cufft"), Backend::cufft);
  EXPECT_THAT([] { parse_backend("gpu"); }, throws_naming("'gpu'", "cpu, opencv"));
}

TEST(Backend, ListsTheCpuAndWhateverElseWorks) {
  std::vector<Backend> working{Backend::cpu, Backend::opencv};
  for (const Backend backend : {Backend::fftw, Backend::cufft, Backend::cuda}) {
    if (is_available(backend)) working.push_back(backend);
  }
  EXPECT_EQ(available_backends(), working);
}

TEST(Module, GivesTheLoadersReason) {
  EXPECT_THAT([] { Module("libabsent.so").function<void()>("f"); },
              throws_naming<Unavailable>("cannot load libabsent.so"));
}

}  // namespace
}  // namespace kcf::test
