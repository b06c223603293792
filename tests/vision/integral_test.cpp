#include "kcf/integral.hpp"

#include <opencv2/imgproc.hpp>

#include "vision/placed.hpp"

namespace kcf::test {
namespace {

cv::Mat1d plain_integral(const cv::Mat1d& image) {
  cv::Mat1d sums(image.rows + 1, image.cols + 1, 0.0);
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      sums(y + 1, x + 1) = image(y, x) + sums(y, x + 1) + sums(y + 1, x) - sums(y, x);
    }
  }
  return sums;
}

class Integral : public RouteTest {
 protected:
  /// The largest error, as a share of the largest sum.
  static double error(cv::Size size, int type, int sum_type, int planes) {
    const cv::Mat image = noise(size, type, 256, size.area(), planes);
    const Placed sums = blank(size + cv::Size(1, 1), sum_type, planes);
    integral(place(image), sums);
    const cv::Mat result = sums.read();
    double worst = 0;
    for (int i = 0; i < planes; ++i) {
      const cv::Mat1d found = View(result).mat(i);
      EXPECT_TRUE(cv::checkRange(found));
      worst = std::max(worst, cv::norm(found, plain_integral(View(image).mat(i)),
                                       cv::NORM_INF | cv::NORM_RELATIVE));
    }
    return worst;
  }
};

const std::vector<cv::Size> kSizes{{1, 1}, {1, 37}, {37, 1}, {131, 67}, {2051, 3}, {5, 1157}};

TEST_P(Integral, SumsBytesExactly) {
  for (const cv::Size size : kSizes) EXPECT_EQ(error(size, CV_8UC1, CV_32SC1, 1), 0) << size;
}

TEST_P(Integral, SumsIntoFloats) {
  for (const cv::Size size : kSizes) {
    EXPECT_EQ(error(size, CV_8UC1, CV_32FC1, 1), 0) << size;
    EXPECT_LT(error(size, CV_32FC1, CV_32FC1, 1), 1e-5) << size;
  }
}

TEST_P(Integral, SumsEachPlaneOfABatch) { EXPECT_EQ(error({45, 23}, CV_8UC1, CV_32SC1, 7), 0); }

TEST_P(Integral, EqualsOpenCvOnALargeImage) {
  const cv::Mat image = noise({1920, 1080}, CV_8UC1, 256, 1);
  cv::Mat expected;
  cv::integral(image, expected);
  const Placed sums = blank(expected.size(), CV_32SC1);
  integral(place(image), sums);
  EXPECT_EQ(cv::norm(sums.read(), expected, cv::NORM_INF), 0);
}

TEST_P(Integral, TakesTheLargestWhiteImageThatFits) {
  const Placed sums = blank({2903, 2902}, CV_32SC1);
  integral(place(cv::Mat1b(2901, 2902, 255)), sums);
  EXPECT_EQ(sums.read().at<int>(2901, 2902), 2901 * 2902 * 255);
}

KCF_TEST_ON(main_routes(), Integral);

TEST(IntegralArguments, ErrorsNameTheCause) {
  const cv::Mat1b image(4, 6);
  const cv::Mat1i sums(5, 7);
  EXPECT_THAT([&] { kcf::integral(cv::Mat(), sums); }, throws_naming("image is empty"));
  EXPECT_THAT([&] { kcf::integral(image, cv::Mat()); }, throws_naming("sums is empty", "7x5"));
  EXPECT_THAT([&] { kcf::integral(cv::Mat3b(4, 6), sums); }, throws_naming("CV_8UC1", "CV_8UC3"));
  EXPECT_THAT([&] { kcf::integral(cv::Mat1f(4, 6), sums); }, throws_naming("CV_32FC1", "CV_32SC1"));
  EXPECT_THAT([&] { kcf::integral(image, cv::Mat1i(4, 6)); }, throws_naming("7x5", "6x4"));
  EXPECT_THAT([&] { kcf::integral(cv::Mat({2, 4, 6}, CV_8UC1), sums); }, throws_naming("2 planes"));
  EXPECT_THAT([&] { kcf::integral(cv::Mat1b(2902, 2902), cv::Mat1i(2903, 2903)); },
              throws_naming("2902x2902", "overflow"));
  EXPECT_THAT([&] { kcf::integral(image, View::on_device(sums.data, sums.size(), CV_32SC1)); },
              throws_naming("device memory"));
}

TEST(View, DescribesARegionWithoutCopying) {
  const cv::Mat3f whole(10, 20);
  const View view = whole(cv::Rect(2, 3, 5, 4));
  EXPECT_EQ(view.data(), &whole(3, 2));
  EXPECT_EQ(view.size(), cv::Size(5, 4));
  EXPECT_EQ(view.pitch(), whole.step[0]);
  EXPECT_EQ(view.mat().ptr<cv::Vec3f>(1), &whole(4, 2));
}

TEST(View, RefusesImpossibleLayouts) {
  std::array<float, 64> data{};
  const auto make = [&](cv::Size size, std::size_t pitch, int planes, std::size_t plane_pitch) {
    return [=] { View::on_host(data.data(), size, CV_32FC1, pitch, planes, plane_pitch); };
  };
  EXPECT_THAT(make({4, 4}, 12, 1, 0), throws_naming("pitch", "16", "12"));
  EXPECT_THAT(make({4, 4}, 18, 1, 0), throws_naming("multiples of 4"));
  EXPECT_THAT(make({4, 4}, 16, 2, 32), throws_naming("plane pitch", "64"));
  EXPECT_THAT(make({-1, 4}, 0, 1, 0), throws_naming("-1x4"));
  EXPECT_THAT(make({4, 4}, 0, 0, 0), throws_naming("plane"));
  EXPECT_THAT([] { View::on_host(nullptr, {1, 1}, CV_8UC1); }, throws_naming("null"));
  EXPECT_THAT(
      [&] {
        View::on_device(data.data(), {1, 1}, CV_8UC1).mat();
      },
      throws_naming("device"));
}

}  // namespace
}  // namespace kcf::test
