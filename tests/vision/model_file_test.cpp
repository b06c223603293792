#include "vision/cascade/model_file.hpp"

#include <fstream>

#include "support/environment.hpp"

namespace kcf::test {
namespace {

const std::string kModel = R"(<?xml version="1.0"?>
<!-- A comment with <tags>. -->
<opencv_storage><any-name type_id="cascade">
  <stageType>BOOST</stageType><featureType>ICF</featureType><octavesNum>7</octavesNum>
  <width>64</width><height>128</height><shrinkage>4</shrinkage>
  <octaves><_><scale>-1</scale>
    <trees><_>
      <treeThreshold>-0.5</treeThreshold>
      <internalNodes>1 2 1 3.5 0 -1 0 4.5
        -2 -3 1 5.5</internalNodes>
      <leafValues>-1. 0.25 0.5 1</leafValues></_></trees>
    <features>
      <_><channel>2</channel><rect>1 2 3 4</rect></_>
      <_><channel>9</channel><rect>0 3 8 13</rect></_></features>
  </_></octaves>
</any-name></opencv_storage>
)";

std::string with(const std::string& old_text, const std::string& new_text) {
  return std::string(kModel).replace(kModel.find(old_text), old_text.size(), new_text);
}

auto parsing(const std::string& xml) {
  return [xml] { parse_cascade_model(xml); };
}

std::string repeated(const std::string& piece, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += piece;
  return result;
}

TEST(ModelFile, ReadsEveryField) {
  const CascadeModel model = parse_cascade_model(kModel);
  EXPECT_EQ(model.window, cv::Size(64, 128));
  ASSERT_EQ(model.octaves.size(), 1);
  EXPECT_EQ(model.octaves[0].scale, -1);
  ASSERT_EQ(model.octaves[0].trees.size(), 1);
  const CascadeModel::Tree& tree = model.octaves[0].trees[0];
  EXPECT_EQ(tree.rejection, -0.5F);
  EXPECT_THAT(tree.leaves, testing::ElementsAre(-1, 0.25F, 0.5F, 1));
  EXPECT_THAT(tree.nodes, testing::ElementsAre(testing::FieldsAre(9, cv::Rect(0, 3, 8, 13), 3.5F),
                                               testing::FieldsAre(2, cv::Rect(1, 2, 3, 4), 4.5F),
                                               testing::FieldsAre(9, cv::Rect(0, 3, 8, 13), 5.5F)));
}

TEST(ModelFile, ReadsRectanglesGivenByTheirCorners) {
  const auto model =
      parse_cascade_model(with("<width>", "<featureFormat>BOX</featureFormat><width>"));
  EXPECT_EQ(model.octaves[0].trees[0].nodes[1].cells, cv::Rect(1, 2, 2, 2));
}

TEST(ModelFile, TakesAByteOrderMarkAndCarriageReturns) {
  EXPECT_EQ(parse_cascade_model("\xEF\xBB\xBF" + with("\n  <width>", "\r<width>")).window.width,
            64);
}

TEST(ModelFile, TakesUtf16AndCommentsAmongNumbers) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : with("0.25 0.5", "+0.25 <!-- a leaf --> 5e-1")) utf16 += {c, '\0'};
  EXPECT_THAT(parse_cascade_model(utf16).octaves[0].trees[0].leaves,
              testing::ElementsAre(-1, 0.25F, 0.5F, 1));
}

TEST(ModelFile, ChecksIndicesRectanglesAndValues) {
  EXPECT_THAT(parsing(with("1 2 1 3.5", "1 2 2 3.5")), throws_naming("feature 2"));
  EXPECT_THAT(parsing(with("1 2 1 3.5", "1 2 -1 3.5")), throws_naming("feature -1"));
  EXPECT_THAT(parsing(with("1 2 1 3.5", "1 2 1e30 3.5")), throws_naming("whole"));
  EXPECT_THAT(parsing(with("1 2 1 3.5", "1 2 1 .Nan")), throws_naming("finite"));
  EXPECT_THAT(parsing(with("1 2 1 3.5", "1 2 1")), throws_naming("internalNodes", "12"));
  EXPECT_THAT(parsing(with(">9<", ">10<")), throws_naming("tree 0", "channel", "10"));
  for (const char* rect : {"0 3 9 13", "0 4 8 13", "-1 3 8 13", "0 3 0 13", "1 3 2147483647 1"}) {
    EXPECT_THAT(parsing(with("0 3 8 13", rect)), throws_naming("rectangle", "8x16")) << rect;
  }
  EXPECT_THAT(parsing(with("0.25", "many")), throws_naming("leafValues"));
  EXPECT_THAT(parsing(with("ICF", "HAAR")), throws_naming("featureType", "ICF"));
  EXPECT_THAT(parsing(with(">4<", ">2<")), throws_naming("shrinkage"));
  EXPECT_THAT(parsing(with(">64<", ">99999<")), throws_naming("width", "99999"));
  EXPECT_THAT(parsing(with(">-1<", ">40<")), throws_naming("scale", "40"));
  EXPECT_THAT(parsing(with("<height>128</height>", "")), throws_naming("<height> is missing"));
}

TEST(ModelFile, RefusesDeepNestingHoweverItIsWritten) {
  for (const char* level : {"<a>", "<a><!--</a>-->", "<a b='</a>'>"}) {
    EXPECT_THAT(parsing("<opencv_storage>" + repeated(level, 200'000)), throws_naming("not XML"));
  }
  const std::string deep = repeated("<a>", 200'000) + repeated("</a>", 200'000);
  EXPECT_THAT(parsing(with("BOOST", deep)), throws_naming("stageType"));
}

TEST(ModelFile, RefusesEveryTruncationAndOtherFormats) {
  for (std::size_t size = 0; size + 1 < kModel.size(); ++size) {
    EXPECT_THROW(parse_cascade_model(kModel.substr(0, size)), InvalidArgument) << size;
  }
  EXPECT_THAT(parsing("%YAML:1.0\na: " + repeated("[", 200'000)), throws_naming("not XML"));
}

TEST(ModelFile, LoadingNamesTheFileAndLimitsItsSize) {
  const std::string path = testing::TempDir() + "kcf_model_file_test.xml";
  std::ofstream(path) << kModel;
  EXPECT_EQ(CascadeModel::load(path).window.height, 128);
  std::filesystem::resize_file(path, (64 << 20) + 1);
  EXPECT_THAT([&] { CascadeModel::load(path); }, throws_naming(path, "64 MiB"));
  std::filesystem::remove(path);
  EXPECT_THAT([&] { CascadeModel::load(path); }, throws_naming(path, "No such file"));
}

}  // namespace
}  // namespace kcf::test
