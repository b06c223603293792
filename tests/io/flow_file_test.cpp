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

TEST_F(FlowFile, HasMiddleburysBytes) {
  const cv::Mat2f flow = read_flow(put("given.flo", kBytes));
  ASSERT_EQ(flow.size(), cv::Size(2, 1));
  EXPECT_EQ(flow(0, 0), cv::Vec2f(1, -2));
  EXPECT_EQ(flow(0, 1), cv::Vec2f(0.5F, 0));

  std::string written;
  write_flow(at("ours.flo"), flow);
  read_file(at("ours.flo"), 100, written);
  EXPECT_EQ(written, kBytes);
}

TEST_F(FlowFile, KeepsARegionOfALargerFlow) {
  cv::Mat2f whole(9, 11);
  cv::randu(whole, cv::Scalar::all(-5), cv::Scalar::all(5));
  const cv::Mat2f region = whole(cv::Rect(1, 2, 7, 5));
  write_flow(at("region.flo"), region);
  EXPECT_EQ(cv::norm(read_flow(at("region.flo")), region), 0);
}

TEST_F(FlowFile, RefusesOtherFilesBeforeAllocating) {
  const auto reading = [&](const std::string& bytes) {
    return [this, bytes] { read_flow(put("bad.flo", bytes)); };
  };
  EXPECT_THAT(reading("PIEH"), refused_naming("bad.flo", "not a Middlebury"));
  EXPECT_THAT(reading("X" + kBytes.substr(1)), refused_naming("not a Middlebury"));
  EXPECT_THAT(reading(kBytes.substr(0, 27)), refused_naming("28 bytes", "27"));
  EXPECT_THAT(reading("PIEH\0\x40\0\0\0\x40\0\0"s), refused_naming("16384x16384", "has 12"));
  EXPECT_THAT(reading("PIEH\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"s), refused_naming("-1x-1"));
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
