#include "datasets/flow_file.hpp"

#include <cmath>
#include <opencv2/core.hpp>

#include "io/scratch.hpp"

namespace kcf::io {
namespace {

using namespace std::string_literals;
using FlowFile = WithScratchFolder;

// 2x1 pixels: (1, -2) and (0.5, 0).
const std::string kBytes = "PIEH\2\0\0\0\1\0\0\0\0\0\x80\x3F\0\0\0\xC0\0\0\0\x3F\0\0\0\0"s;

TEST_F(FlowFile, HasMiddleburysBytesForARegionOfALargerFlow) {
  cv::Mat2f whole(3, 4, cv::Vec2f(9, 9));
  whole(1, 1) = {1, -2};
  whole(1, 2) = {0.5F, 0};
  write_flow(at("ours.flo"), whole(cv::Rect(1, 1, 2, 1)));
  std::string written;
  read_file(at("ours.flo"), 100, written);
  EXPECT_EQ(written, kBytes);
}

TEST(FlowColours, FollowTheWheel) {
  const std::vector<cv::Vec2f> flow{{4, 0}, {-4, 0}, {0, 4}, {1, 0}, {0, 0}, {2e9F, 0}, {NAN, 0}};
  const cv::Mat3b colours = flow_colours(cv::Mat2f(flow));
  EXPECT_THAT(std::vector<cv::Vec3b>(colours),
              testing::ElementsAre(cv::Vec3b(0, 0, 255), cv::Vec3b(255, 197, 0),
                                   cv::Vec3b(0, 234, 255), cv::Vec3b(191, 191, 255),
                                   cv::Vec3b::all(255), cv::Vec3b(), cv::Vec3b()));
}

}  // namespace
}  // namespace kcf::io
