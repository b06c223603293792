#include "files/limits.hpp"

#include "datasets/tables/labels.hpp"
#include "files/lines.hpp"
#include "io/scratch.hpp"
#include "media/images/image.hpp"

namespace kcf::io {
namespace {

class Limits : public WithScratchFolder {
 protected:
  // A file that takes no room on the disk.
  std::filesystem::path hollow(const std::string& name, std::size_t bytes) const {
    std::filesystem::resize_file(put(name), bytes);
    return at(name);
  }
};

TEST_F(Limits, OnTheLengthOfEachKindOfFile) {
  EXPECT_THAT([&] { read_text(hollow("a.txt", kMaxTextBytes + 1)); },
              refused_naming("a.txt", "256 MiB"));
  EXPECT_THAT([&] { read_image(hollow("a.jpg", kMaxImageBytes + 1)); },
              refused_naming("a.jpg", "1024 MiB"));
}

TEST_F(Limits, OnLinesComeBeforeTheFirstIsRead) {
  std::vector<std::size_t> lengths;
  const auto read = [&](const std::string& content) {
    for_each_line(content, "a.txt", [&](std::string_view line) { lengths.push_back(line.size()); });
  };
  const std::string longest(kMaxLineBytes, '1');
  EXPECT_THAT([&] { read("1\n1" + longest); }, refused_naming("a.txt:2", "8 MiB"));
  EXPECT_THAT([&] { read("1" + std::string(kMaxFrames + 1, '\r')); },
              refused_naming("a.txt", "lines", "10000000"));
  EXPECT_THAT(lengths, testing::IsEmpty());
  read(longest + "\r\n");
  EXPECT_THAT(lengths, testing::ElementsAre(kMaxLineBytes));
}

TEST_F(Limits, OnAMaskAllowTheLargestFrame) {
  EXPECT_EQ(parse_region("m0,0,16384,16384,0,268435456"), cv::Rect2d(0, 0, 16384, 16384));
  EXPECT_THAT([] { parse_region("m0,0,1,16385,0,1"); }, refused_naming("16384", "1x16385"));
}

TEST_F(Limits, OnTheTargetsInAFile) {
  std::string rows;
  for (std::size_t id = 1; id <= kMaxTargets + 1; ++id)
    rows += "1," + std::to_string(id) + ",1,1,9,9\n";
  EXPECT_THAT([&] { parse_mot(rows, "gt.txt"); }, refused_naming("gt.txt:100001", "targets"));
}

}  // namespace
}  // namespace kcf::io
