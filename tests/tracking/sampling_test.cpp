// The CPU's shortcuts for packed colour, against planar frames, whose turned patches have none.

#include <gtest/gtest.h>

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "sampling/sampler.hpp"

namespace kcf::test {
namespace {

TEST(Sampling, GivesTheSamePixelsForPackedAndPlanarColour) {
  cv::RNG random(1);
  for (int trial = 0; trial < 60; ++trial) {
    const cv::Size size(random.uniform(1, 40), random.uniform(1, 40));
    cv::Mat planar(3 * size.height, size.width, CV_8UC1);
    random.fill(planar, cv::RNG::UNIFORM, 0, 256);
    const auto plane = [&](int i) {
      return planar.rowRange(i * size.height, (i + 1) * size.height);
    };
    cv::Mat packed;
    cv::merge(std::vector{plane(2), plane(1), plane(0)}, packed);
    if (trial % 2 == 1) cv::cvtColor(packed, packed, cv::COLOR_BGR2BGRA);

    // Some are wider or higher than the shortcuts' tables.
    const Grid grid = trial < 4 ? Grid{300, 1} : trial < 8 ? Grid{1, 300} : Grid{5, 3};
    const float angle = trial % 4 < 2 ? 0 : random.uniform(-kPi, kPi);
    const float step = random.uniform(0.02F, 4.0F);
    const Placement at{{random.uniform(-5.0F, 45.0F), random.uniform(-5.0F, 45.0F)},
                       rotated({step, 0}, angle),
                       rotated({0, step}, angle)};
    std::vector<Pixel> expected(grid.pixels());
    std::vector<Pixel> found(grid.pixels());
    sample_on_cpu(view_of(Frame::on_host(planar.data, size, planar.step, PixelFormat::rgb8_planar)),
                  at, grid, expected.data());
    sample_on_cpu(view_of(Frame(packed)), at, grid, found.data());
    EXPECT_EQ(found, expected) << "trial " << trial;
  }
}

}  // namespace
}  // namespace kcf::test
