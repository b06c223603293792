#include "vision/placed.hpp"

#include <hwy/targets.h>

#include <cstring>
#include <opencv2/imgproc.hpp>

namespace kcf::test {
namespace {

constexpr int kGuard = 0xA5;
constexpr int kGapElements = 3;

cv::Mat sized(cv::Size size, int type, int planes) {
  return planes == 1 ? cv::Mat(size, type) : cv::Mat({planes, size.height, size.width}, type);
}

// Twice the elements and their gaps.
Shape block_shape(const View& view) {
  const int row = (view.size().width + kGapElements) * CV_ELEM_SIZE(view.type());
  return {(row * (view.size().height + 2) * view.planes() + 1) / 2};
}

}  // namespace

std::vector<Route> every_route() {
  std::vector<Route> routes{{"cuda_host", Backend::cuda, Memory::host, 0},
                            {"cuda_device", Backend::cuda, Memory::device, 0}};
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    routes.push_back(
        {std::string("cpu_") + hwy::TargetName(target), Backend::cpu, Memory::host, target});
  }
  return routes;
}

std::vector<Route> main_routes() {
  return {{"cpu", Backend::cpu, Memory::host, 0}, {"cuda", Backend::cuda, Memory::device, 0}};
}

Placed::Placed(const cv::Mat& matrix, Memory memory)
    : shape_(matrix), block_(block_shape(matrix), memory) {
  const View source(matrix);
  Matrix<float> host(block_.shape());
  std::memset(host.data(), kGuard, host.size() * sizeof(float));
  for (int i = 0; !source.empty() && i < source.planes(); ++i) {
    source.mat(i).copyTo(view_at(host.data(), Memory::host).mat(i));
  }
  block_.copy_from(host);
  view_ = view_at(memory == Memory::host ? block_.data() : block_.device_data(), memory);
}

View Placed::view_at(const void* block, Memory memory) const {
  const View shape(shape_);
  const std::size_t pitch = (shape.size().width + kGapElements) * CV_ELEM_SIZE(shape.type());
  const auto make = memory == Memory::host ? View::on_host : View::on_device;
  return make(static_cast<const char*>(block) + pitch, shape.size(), shape.type(), pitch,
              shape.planes(), pitch * (shape.size().height + 1));
}

cv::Mat Placed::read() const {
  Matrix<float> host(block_.shape());
  host.copy_from(block_);
  const View now = view_at(host.data(), Memory::host);
  cv::Mat result = shape_.clone();
  for (int i = 0; i < now.planes(); ++i) {
    cv::Mat plane = now.mat(i);
    plane.copyTo(View(result).mat(i));
    for (int y = 0; y < plane.rows; ++y)
      std::memset(plane.ptr(y), kGuard, plane.cols * plane.elemSize());
  }
  const cv::Mat bytes(1, static_cast<int>(host.size() * sizeof(float)), CV_8UC1, host.data());
  EXPECT_EQ(cv::countNonZero(bytes != kGuard), 0) << "bytes outside the view were written";
  return result;
}

void RouteTest::SetUp() {
  KCF_NEEDS_BACKEND(backend());
  hwy::SetSupportedTargetsForTest(GetParam().instruction_set);
}

void RouteTest::TearDown() { hwy::SetSupportedTargetsForTest(0); }

Placed RouteTest::blank(cv::Size size, int type, int planes) {
  return place(sized(size, type, planes).setTo(cv::Scalar::all(-77777)));
}

cv::Mat texture(cv::Size size, int seed) {
  cv::Mat sum(size, CV_32FC3, cv::Scalar::all(-40));
  for (const int grain : {3, 7, 19}) {
    cv::Mat layer;
    cv::resize(noise(size / grain + cv::Size(2, 2), CV_32FC3, 112, seed + grain), layer, size, 0, 0,
               cv::INTER_CUBIC);
    sum += layer;
  }
  sum.convertTo(sum, CV_8UC3);
  return sum;
}

cv::Mat noise(cv::Size size, int type, double top, int seed, int planes) {
  cv::Mat values = sized(size, type, planes);
  cv::RNG(seed).fill(values, cv::RNG::UNIFORM, cv::Scalar::all(0), cv::Scalar::all(top));
  return values;
}

}  // namespace kcf::test
