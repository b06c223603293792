#include "datasets/tables/labels.hpp"

#include "io/detections.hpp"

#include <random>

#include "datasets/trax.hpp"
#include "files/lines.hpp"
#include "io/scratch.hpp"
#include "media/images/frame_list.hpp"

namespace kcf::io {
namespace {

using cv::Rect2d;
using testing::ElementsAre;

std::vector<Label> parse(const std::string& bytes) {
  return parse_labels(decode_text(bytes, "gt.txt"), "gt.txt");
}

auto parsing(const std::string& bytes) {
  return [bytes] { parse(bytes); };
}

std::string utf16(std::string_view ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST(Labels, ReadTheSameHoweverTheyWereSaved) {
  const std::vector<std::string> files{
      "10.5,20,69,40\n11,21.25,30,41\n",
      "10.5\t20\t69\t40\n11\t21.25\t30\t41",
      "  10.5   20 69 40 \r\n11 21.25 30 41\r\n",
      "10.5,20,69,40\r11,21.25,30,41\r",
      "10,5;20;69;40\n11;21,25;30;41;\n",
      "10,5\t20\t69\t40\n11\t21,25\t30\t41\n",
      "10,5 20 69 40\n11 21,25 30 41\n",
      "10.5 , 20 , 69 , 40\n11,\t21.25,\t30,\t41,\n",
      "10.5,20 69,40\n11,21.25\t30,41\n",
      "1.05e1,+20,6.9e+01,40\n11,21.25,30,41\n",
      "\"10,5\",\"20\",\"69\",\"40\"\n\"11,21.25,30,41\"\n",
      "[10.5, 20, 69, 40]\n(11, 21.25, 30, 41)\n",
      std::string("\xEF\xBB\xBF") + "10.5,20,69,40\n11,21.25,30,41\n",
      utf16("10.5,20,69,40\r\n11,21.25,30,41\r\n", false),
      utf16("10.5,20,69,40\r\n11,21.25,30,41\r\n", true),
      "sep=;\nH\xF6he 2024;;;\n\nx;y;w;h\n10,5;20;69;40\n;;;\n\n11;21,25;30;41\n# the end\n",
      "frame no,H,W,Y,X,note\n1,40,69,20,10.5,a b\n2,41,30,21.25,11,\n",
      "x0,y0,x1,y1\n10.5,20,79.5,60\n11,21.25,41,62.25\n",
      "# xmin,ymin,xmax,ymax\n# by hand\n10.5,20,79.5,60\n11,21.25,41,62.25\n",
      "# format: x y w h\n10.5,20,69,40\n11,21.25,30,41\n",
      "# frame,x,y,w,h,seen\n1,10.5,20,69,40,1\n2,11,21.25,30,41,1\n",
      "xmin ymin xmax ymax\n10.5 20 79.5 60\n11 21.25 41 62.25\n",
      "10.5,20,79.5,20,79.5,60,10.5,60\n20,21.25,41,30,30,62.25,11,50\n"};
  for (const std::string& file : files) {
    EXPECT_THAT(parse(file), ElementsAre(Rect2d(10.5, 20, 69, 40), Rect2d(11, 21.25, 30, 41)))
        << file;
  }
}

TEST(Labels, MarkAbsentTargets) {
  for (const std::string row : {"NaN,NaN,NaN,NaN", "nan nan nan nan", "0,0,0,0", "5,5,0,0",
                                "-1,-1,-1,-1", "0", "1", "m0,0,0,0,0"}) {
    EXPECT_THAT(parse("1,2,3,4\n" + row), ElementsAre(Rect2d(1, 2, 3, 4), std::nullopt)) << row;
  }
  const Target late = target_from(parse("NaN,NaN,NaN,NaN\n1\n1,2,3,4\n0"), "gt.txt");
  EXPECT_EQ(late.first, 2U);
  EXPECT_THAT(late.labels, ElementsAre(Rect2d(1, 2, 3, 4), std::nullopt));
  EXPECT_THAT([] { target_from(parse("0,0,0,0"), "gt.txt"); }, refused_naming("gt.txt", "x,y,w,h"));
}

TEST(Labels, TakeAMaskByItsBounds) {
  EXPECT_THAT(parse("m5,6,3,2,1,3,1,1\nm10,20,4,3,5,2"),
              ElementsAre(Rect2d(5, 6, 3, 2), Rect2d(11, 21, 2, 1)));
  EXPECT_EQ(parse_region("mask:0,0,4,3,0,1"), Rect2d(0, 0, 1, 1));
  EXPECT_THAT(parsing("m0,0,2,2,1,4"), refused_naming("gt.txt:1", "longer"));
}

TEST(Labels, NameTheLineThatHasNoReadingOrTwo) {
  EXPECT_THAT(parsing("1,2,3,4\n\n1,2,3\n"), refused_naming("gt.txt:3", "3 numbers"));
  EXPECT_THAT(parsing("1,2,3,4\r\n1,2,x,4\n"), refused_naming("gt.txt:2", "'x'"));
  EXPECT_THAT(parsing("l0,2,3,4\n1,2,3,4\n"), refused_naming("gt.txt:1", "'l0'"));
  EXPECT_THAT(parsing("#REF!,#REF!,#REF!,#REF!\n1,2,3,4"), refused_naming("gt.txt:1", "#REF!"));
  EXPECT_THAT(parsing("1,,3,4"), refused_naming("gt.txt:1", "field 2"));
  EXPECT_THAT(parsing("1,2,3,4\n17"), refused_naming("gt.txt:2", "1 number"));
  EXPECT_THAT(parsing("10,5 20,5 30,5 40,5"), refused_naming("gt.txt:1", "decimal"));
  EXPECT_THAT(parsing("10,20,-5,8"), refused_naming("gt.txt:1", "10,20,-5,8", "x,y,w,h"));
  EXPECT_THAT(parsing(utf16("1,2,3,4", false).substr(2)), refused_naming("UTF-8"));
}

TEST(Labels, RefuseBoxesThatFloatsCouldNotHold) {
  EXPECT_THAT(parse("-1e9,0,1e9,4"), ElementsAre(Rect2d(-1e9, 0, 1e9, 4)));
  for (const char* row : {"1,2,3,7e38", "-1e308,2,1e308,2,1,8,1,9", "m1e9,0,4,1,2,2"}) {
    EXPECT_THAT(parsing(row), refused_naming("gt.txt:1", "limit")) << row;
  }
  EXPECT_THAT([] { parse_detections("1,1,1,2,3,7e38", "det.txt", 0); }, refused_naming("limit"));
}

TEST(Labels, DoNotTakeOtherColumnsForAPolygon) {
  const std::string world = "1,1,69,48,26,39,1,4.4,5.5,0\n";
  EXPECT_THAT(parsing("1,69,48,26,39,1"), refused_naming("gt.txt:1", "heading"));
  EXPECT_THAT(parsing(world), refused_naming("gt.txt:1", "heading"));
  EXPECT_THAT(parsing("frame,x,y,w,h\n1,1,2,3,4\n1,1,2,3,4"),
              refused_naming("gt.txt:3", "several"));
  EXPECT_THAT(parse("poly:1,69,48,26,39,1"), ElementsAre(Rect2d(1, 1, 47, 68)));
  for (const std::string& row : {world, std::string("1,1,69,48,26,39")}) {
    const std::string file = "frame,id,bb_left,bb_top,bb_width,bb_height\n" + row;
    EXPECT_TRUE(is_mot(file, "gt.txt"));
    EXPECT_EQ(parse_mot(file, "gt.txt")[0].start_box(), Rect2d(69, 48, 26, 39));
  }
}

TEST(Labels, ReadMotRowsAsTargetsThatComeAndGo) {
  const std::string rows =
      "2,7,1,2,3,4,1,1,0.5\n1,3,9,9,9,9,0,7,1\n4,7,5,6,7,8,1,1,1\n1,2,1,1,5,5,1,1,1\n";
  EXPECT_TRUE(is_mot(rows, "gt.txt"));
  EXPECT_FALSE(is_mot("1,2,3,4,5,6,7,8,9,10\n", "gt.txt"));
  const std::vector<Target> targets = parse_mot(rows, "gt.txt");
  ASSERT_EQ(targets.size(), 2U);
  EXPECT_EQ(targets[1].id, 6);
  EXPECT_EQ(targets[1].first, 1U);
  EXPECT_THAT(targets[1].labels, ElementsAre(Rect2d(1, 2, 3, 4), std::nullopt, Rect2d(5, 6, 7, 8)));
  EXPECT_THAT([] { parse_mot("-1,1,1,1,1,1", "gt.txt"); }, refused_naming("gt.txt:1", "frame"));
  EXPECT_THAT(
      [] { parse_mot("1,1,1,1,1,1\n9999999,1,1,1,1,1\n1,2,1,1,1,1\n9,2,1,1,1,1", "gt.txt"); },
      refused_naming("limit"));
}

TEST(Labels, ReadThePublishedFiles) {
  KCF_NEEDS_DATA("labels");
  const auto read = [](const char* name) { return read_labels(test::data_path("labels") / name); };
  EXPECT_THAT(read("otb-Basketball-oneline.txt"), ElementsAre(Rect2d(198, 214, 34, 81)));
  EXPECT_EQ(read("otb-Jogging-1.txt").size(), 307U);
  EXPECT_EQ(read("otb-Board.txt").back(), std::nullopt);
  EXPECT_EQ(read("mil-faceocc_gt.txt")[1], std::nullopt);
  EXPECT_EQ(read("uav123-bird1_1.txt")[115], std::nullopt);
  EXPECT_EQ(read("vot2018-book/groundtruth.txt")[0], Rect2d(199, 49, 88, 64));
  const std::string mot = read_text(test::data_path("labels/mot15-Venice-2-first-rows.txt"));
  ASSERT_TRUE(is_mot(mot, "gt.txt"));
  EXPECT_EQ(parse_mot(mot, "gt.txt")[0].start_box(), Rect2d(415, 449, 129, 269));
}

// Whatever the text, a parser returns or throws `DataError`, and its boxes are usable.
TEST(Parsers, SurviveRandomText) {
  const std::vector<std::string> pieces{"1",     "20", "-3", "0",  ".",  ",",  ",",  ",",
                                        ";",     " ",  "\t", "\n", "\r", "\"", "m",  "nan",
                                        "1e308", "x",  "y",  "w",  "h",  "=",  "\\", "@@TRAX:"};
  std::mt19937 random(1);
  const auto attempt = [](const auto& call) {
    try {
      call();
    } catch (const DataError& error) {
      EXPECT_STRNE(error.what(), "");
    }
  };
  int boxes = 0;
  for (int round = 0; round < 3000; ++round) {
    // Few random texts are a row of boxes, so half of them finish one.
    std::string content = round % 2 == 0 ? "" : "5,6,7,";
    for (auto count = random() % 16; count > 0; --count)
      content += pieces[random() % pieces.size()];
    attempt([&] {
      for (const Label& box : parse(content)) {
        if (!box) continue;
        EXPECT_GT(box->area(), 0) << content;
        ++boxes;
      }
    });
    attempt([&] { parse_mot(content, "f"); });
    attempt([&] { parse_query(content, "f"); });
    attempt([&] { parse_image_list(content, "f"); });
    attempt([&] { parse_properties(content, "f"); });
    attempt([&] { parse_trax("@@TRAX:" + content); });
  }
  EXPECT_GT(boxes, 10);
}

}  // namespace
}  // namespace kcf::io
