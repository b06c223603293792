#include "datasets/tables/labels.hpp"
#include "files/lines.hpp"
#include "io/detections.hpp"
#include "io/scratch.hpp"

namespace kcf::io {
namespace {

using cv::Rect2d;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using testing::Pair;

const Rect2d kBox(10, 20, 30, 40);

std::vector<Label> labels_for(std::size_t frames, const std::string& content) {
  return parse_labels(content, "gt.txt", [&](std::size_t count) { return count == frames; });
}

Detections detections(const std::string& content, const FrameList& images = {}) {
  return parse_detections(content, "det.txt", 0, images);
}

auto only_the_box(std::size_t frame, float score, int class_id = 0) {
  return ElementsAre(Pair(frame, ElementsAre(FieldsAre(cv::Rect2f(kBox), score, class_id))));
}

TEST(Headings, NameABoxInAnyFormAndOrder) {
  for (const char* file : {
           "h,w,y,x\n40,30,20,10",
           "top,left,bottom,right\n20,10,60,40",
           "x1,x2,y1,y2\n10,40,20,60",
           "startX,startY,endX,endY\n10,20,40,60",
           "ulx,uly,lrx,lry\n10,20,40,60",
           "minr,minc,maxr,maxc\n20,10,60,40",
           "l t r b\n10 20 40 60",
           "x_center,y_center,width,height\n25,40,30,40",
           "\"X Min (px)\";\"Y Min (px)\";\"X Max (px)\";\"Y Max (px)\"\n10;20;40;60",
           "file,width,height,class,xmin,ymin,xmax,ymax\n\"a,b\",640,480,a car,10,20,40,60",
           "width,height,bbox_x,bbox_y,bbox_w,bbox_h\n640,480,10,20,30,40",
           "frame,x1,x2,x3,x4,y1,y2,y3,y4\n1,10,40,40,10,20,20,60,60",
           "x,y,w,h,r,g,b\n10,20,30,40,255,255,255",
           "Columns: y, x, h, w\n20,10,40,30",
           "y,x,h,w\npx,px,px,px\n20,10,40,30",
           "\"y,x,h,w\"\n\"20,10,40,30\"",
       }) {
    EXPECT_THAT(parse_labels(file, "gt.txt"), ElementsAre(kBox)) << file;
  }
}

TEST(Headings, MayBeMereTitles) {
  for (const char* title : {"Top view, left camera", "The left player", "Run 7,,,",
                            "width,640,height,480", "# by hand, at night, twice, slowly"}) {
    EXPECT_THAT(parse_labels(text(title, "\n10,20,30,40"), "gt.txt"), ElementsAre(kBox)) << title;
  }
}

TEST(Headings, ThatNameHalfABoxAreErrors) {
  for (const char* heading :
       {"x,y,dx,dy", "x,y,w,w", "x1,y1,x2", "x,y,right,h", "# y,x,a,b", "x_mm,y_mm,w_mm,h_mm",
        "x (%),y (%),w (%),h (%)", "y x height breadth", "fromX,fromY,toX,toY", "xa,ya,xb,yb",
        "bbox-0,bbox-1,bbox-2,bbox-3", "a,b,c,d", "# format: xyxy", "cxcywh",
        "# boxes are x1 y1 x2 y2", "The boxes are x1,y1,x2,y2"}) {
    EXPECT_THAT([&] { parse_labels(text(heading, "\n10 20 30 40"), "gt.txt"); },
                refused_naming("gt.txt:2", heading, "--columns"));
  }
  EXPECT_THAT([] { detections("frame,id,y,x,a,b\n1,1,20,10,40,30"); }, refused_naming("whole box"));
  EXPECT_THAT([] { detections("id,frame,a,b,c,d\n1,1,20,10,40,30"); }, refused_naming("whole box"));
  EXPECT_THAT([] { detections("x,y,w,h,score\n10,20,30,40,1"); }, refused_naming("no frame"));
  EXPECT_THAT([] { parse_labels("x1,y1,x2,y2\n0,10,20,40,60", "gt.txt"); },
              refused_naming("index"));
}

TEST(Headings, PlaceTheColumnsOfDetectionsAndKeyframes) {
  for (const char* file : {
           "3,7,10,20,30,40,0.5,-1,-1,-1",
           "3 7 10,0 20,0 30 40 0,5",
           "frame,id,x1,y1,x2,y2,score\n3,7,10,20,40,60,0.5",
           "conf;track_id;Frame;top;left;height;width\n0,5;7;3;20;10;40;30",
           "frame,id,x,y,w,h,conf,x,y,z\n3,7,10,20,30,40,0.5,1,2,3",
           "frame,id,x1,y1,w,h,conf,x,y,z\n3,7,10,20,30,40,0.5,1,2,3",
           "frame,id,x,y,w,h\n3,7,10,20,30,40,0.5,-1,-1,-1",
           "scores,frame,id,x,y,w,h\n0.5,3,7,10,20,30,40",
           "det_conf,frame,id,x,y,w,h\n0.5,3,7,10,20,30,40",
           "<frame>, <id>, <bb_left>, <bb_top>, <w>, <h>, <conf>\n3,7,10,20,30,40,0.5",
           "# frame id x1 y1 x2 y2 score\n3e0 7e0 1e1 2e1 4e1 6e1 5e-1",
           "frame,time,id,x,y,w,h,angle,confidence,status\n3,0.08,7,10,20,30,40,0,0.5,tracking",
           // pandas and R
           ",frame,id,x,y,w,h,score\n0,3.0,7.0,10,20,30,40,0.5",
           "Unnamed: 0,frame,id,x,y,w,h,score\n0,3,7,10,20,30,40,0.5",
           "\tframe\tid\tx\ty\tw\th\tscore\n5\t3\t7\t10\t20\t30\t40\t0.5",
           "   frame  id   x   y   w   h  score\n0      3   7  10  20  30  40    0.5",
           "0,1,2,3,4,5,6\n3,7,10,20,30,40,0.5",
           "\"\",\"0\",\"1\",\"2\",\"3\",\"4\",\"5\",\"6\"\n0,3,7,10,20,30,40,0.5",
           "\"0\",\"1\",\"2\",\"3\",\"4\",\"5\",\"6\"\n3,7,10,20,30,40,0.5",
           ",0,1,2,3,4,5,6\n0,3,7,10,20,30,40,0.5",
           "\"frame\" \"id\" \"x\" \"y\" \"w\" \"h\" \"score\"\n\"1\" 3 7 10 20 30 40 0.5",
       }) {
    SCOPED_TRACE(file);
    EXPECT_THAT(detections(file), only_the_box(2, 0.5F));
    const Target target = parse_mot(file, "keyframes.txt").at(0);
    EXPECT_EQ(std::tuple(target.name, target.first, target.start_box()), std::tuple("7", 2U, kBox));
  }
}

TEST(Headings, MayNameColumnsOfNoUse) {
  EXPECT_THAT(detections("frame,id,x,y,w,h,review\n1,1,10,20,30,40,checked"), only_the_box(0, 1));
  EXPECT_EQ(parse_mot("frame,id,x,y,w,h,occluded\n1,1,10,20,30,40,0", "gt.txt").size(), 1U);
}

TEST(Headings, DoNotGuessWhatAnUnknownColumnHolds) {
  EXPECT_THAT([] { detections("frame,x,y,w,h,certainty\n1,10,20,30,40,0.5"); },
              refused_naming("scores", "'certainty'", "--columns"));
  EXPECT_THAT([] { parse_mot("frame,x,y,w,h,person_id\n1,10,20,30,40,4", "k.txt"); },
              refused_naming("ids", "'person_id'", "--columns"));
  EXPECT_THAT([] { detections("Bild,Nr,x,y,w,h,Wert\n3,7,10,20,30,40,0.5"); },
              refused_naming("--columns"));
  EXPECT_THAT([] { detections("frame,id,x,y,w,h,score\n0,3,7,10,20,30,40,0.5"); },
              refused_naming("index", "--columns"));
  EXPECT_THAT(detections("frame,x,y,w,h,score,area\n1,10,20,30,40,0.5,1200"),
              only_the_box(0, 0.5F));
  EXPECT_THAT(detections("frame,x,y,w,h,remark\n1,10,20,30,40,fine"), only_the_box(0, 1));
}

TEST(Columns, ThatTheUserNamesOverrideTheFile) {
  for (const char* file : {"9,3,10,20,40,60,0.5,2", "# boxes are xyxy\n9;3;10;20;40;60;0,5;2",
                           "Nr\tBild\ta\tb\tc\td\tWert\tArt\n9\t3\t10\t20\t40\t60\t0.5\t2"}) {
    EXPECT_THAT(parse_detections(file, "det.txt", 0, {}, "_,frame,x1,y1,x2,y2,score,class"),
                only_the_box(2, 0.5F, 2))
        << file;
  }
  EXPECT_THAT(parse_labels("25,40,30,40", "gt.txt", {}, "cx,cy,w,h"), ElementsAre(kBox));
  EXPECT_THAT([] { parse_labels("1,2,3,4", "gt.txt", {}, "x,y,w,hieght"); },
              test::throws_naming("'hieght'"));
  EXPECT_THAT([] { parse_labels("1,2,3,4", "gt.txt", {}, "x,y,w"); },
              test::throws_naming("whole box"));
}

TEST(Tables, QuoteAsCsvDoes) {
  for (const char* note : {"\"two\nlines\"", "\"a \"\"b\"\", c\"", "12\" pipe"}) {
    EXPECT_THAT(detections(text("frame,note,x,y,w,h,score\n1,", note, ",10,20,30,40,0.5\n")),
                only_the_box(0, 0.5F))
        << note;
  }
  EXPECT_THAT([] { detections("frame,x,y,w,h,note\n1,10,20,30,40,\"open\n2,1,2,3,4,a"); },
              refused_naming("never closed"));
}

TEST(Detections, WithoutAnIdOrAHeadingAreRefused) {
  EXPECT_THAT([] { detections("1,10,20,30,40,0.9"); }, refused_naming("det.txt", "heading"));
}

TEST(Detections, OfAVideoHaveNamesThatDifferOnlyInTheFrame) {
  const auto two = [](const char* first, const char* second) {
    return detections(text("file,x,y,w,h\n", first, ",10,20,30,40\n", second, ",10,20,30,40"));
  };
  EXPECT_THAT(two("cam2_9.jpg", "cam2_10.jpg"), ElementsAre(testing::Key(8), testing::Key(9)));
  EXPECT_THAT([&] { two("01_cam2.jpg", "06_cam2.jpg"); }, refused_naming("det.txt:3", "frame"));
}

TEST(Headings, MayRepeatOrStandAlone) {
  EXPECT_THAT(labels_for(2, "y,x,h,w\n20,10,40,30\ny,x,h,w\n20,10,40,30"), ElementsAre(kBox, kBox));
  EXPECT_THAT(detections("image,x,y,w,h,score\n"), IsEmpty());
}

TEST(Tables, HaveMissingValues) {
  for (const char* file :
       {"x,y,w,h\n,,,\n10,20,30,40\n,,,\n", "x\ty\tw\th\n\t\t\t\n10\t20\t30\t40\n\t\t\t\n",
        ",,,\n10,20,30,40\n,,,\n", ",x,y,w,h\n0,,,,\n1,10,20,30,40\n2,,,,\n",
        ",0,1,2,3\n0,,,,\n1,10,20,30,40\n2,,,,\n", "x,y,w,h\nNA,NA,NA,NA\n10,20,30,40\nNA,NA,NA,NA",
        "file,x,y,w,h\na.jpg,,,,\nb.jpg,10,20,30,40\nc.jpg,,,,\n",
        "x1,y1,x2,y2\n-1,-1,-1,-1\n10,20,40,60\n0,0,0,0\n"}) {
    EXPECT_THAT(labels_for(3, file), ElementsAre(std::nullopt, kBox, std::nullopt)) << file;
  }
  EXPECT_THAT(labels_for(2, "10;20;30;40\n;;;\n10;20;30;40\n;;;\n"), ElementsAre(kBox, kBox));
  EXPECT_THAT(detections("frame,x,y,w,h,score\n4,,,,,\n,,,,,\n"), ElementsAre(Pair(3, IsEmpty())));
}

TEST(Tables, MaySetOffThousandsUnlessThatHasTwoReadings) {
  for (const char* row :
       {"\"1,200.5\",2,3,4", "1.200,5;2;3;4", "1\u00A0200,5;2;3;4", "1'200.5;2;3;4"}) {
    EXPECT_THAT(parse_labels(row, "gt.txt"), ElementsAre(Rect2d(1200.5, 2, 3, 4))) << row;
  }
  for (const char* row : {"\"1,200\",2,3,4", "1.200;2;3;4", "1,200\t2\t3\t4.5"}) {
    EXPECT_THAT([&] { parse_labels(row, "gt.txt"); }, refused_naming("gt.txt", "200'", "thousand"));
  }
  EXPECT_EQ(parse_labels("1,250;2;3;4\n5;6;7,5;8", "gt.txt").at(0), Rect2d(1.25, 2, 3, 4));
}

TEST(Tables, PutLabelsAtTheirFrames) {
  const std::string file = "frame,x,y,w,h\n2,10,20,30,40\n4,10,20,30,40\n";
  EXPECT_THAT(labels_for(4, file), ElementsAre(std::nullopt, kBox, std::nullopt, kBox));
  EXPECT_THAT(labels_for(2, file), ElementsAre(kBox, kBox));
  EXPECT_THAT([&] { labels_for(9, file); }, refused_naming("2 rows", "frame 4"));
  EXPECT_THAT([] { labels_for(9, "frame,x,y,w,h\n5,1,2,3,4"); }, refused_naming("--first-frame"));
}

TEST(Tables, DoNotPutTwoLabelsAtOneFrame) {
  for (const char* rows : {"?,1,2,3,4\n1,1,2,3,4\n", "1,1,2,3,4\n,1,2,3,4\n2,1,2,3,4\n",
                           "1,1,2,3,4\n1.5,1,2,3,4\n2,1,2,3,4\n"}) {
    EXPECT_THAT([&] { labels_for(6, text("frame,x,y,w,h\n", rows, "6,1,2,3,4")); },
                refused_naming("gt.txt", "number every row"));
  }
}

TEST(Tables, HoldSeveralTargetsIfTheirIdsDiffer) {
  const std::string one = "id,frame,x,y,w,h\n0,1,10,20,30,40\n0,2,10,20,30,40\n";
  EXPECT_FALSE(is_mot(one, "gt.txt"));
  EXPECT_TRUE(is_mot(one + "1,1,5,5,5,5", "gt.txt"));
  EXPECT_TRUE(is_mot("A title\n1;0;10;20;30;40;1;1;0,5", "gt.txt"));
  EXPECT_EQ(parse_mot(one, "gt.txt").at(0).name, "0");
}

TEST(Detections, MayNameTheirImages) {
  const std::string file = "image,x,y,w,h,score\n\"./run/a,9.jpg\",10,20,30,40,2.5\n";
  EXPECT_THAT(detections(file, {"img", {"a,8.jpg", "a,9.jpg"}}), only_the_box(1, 2.5F));
  EXPECT_THAT(detections(file), only_the_box(8, 2.5F));
  const std::string video = "image,x,y,w,h,score,frame\na.mp4,10,20,30,40,2.5,4\n";
  EXPECT_THAT(detections(video), only_the_box(3, 2.5F));
  EXPECT_THAT([&] { detections(video + "b.mp4,1,2,3,4,1,4"); }, refused_naming("sources"));
  EXPECT_THAT(
      [&] {
        detections(file, {"img", {"b.jpg"}});
      },
      refused_naming("det.txt:2", "a,9.jpg"));
  EXPECT_THAT([] { detections("9.jpg,10,20,30,40,2.5"); }, refused_naming("the frame"));
}

TEST(Detections, HaveClassesAndMayBeKcfsOwnTracks) {
  const std::string heading = "frame,time,id,x,y,w,h,angle,confidence,status,source,class,score\n";
  const std::string row = "1,0,1,10,20,30,40,0,1,tracking,0,2,0.5\n";
  EXPECT_THAT(detections(heading + row + "1,0,2,5,5,5,5,0,0.1,lost,0,2,0.5"),
              only_the_box(0, 0.5F, 2));
  EXPECT_THAT([&] { detections(heading + row + "1,0,2,5,5,5,5,0,1,tracking,1,2,0.5"); },
              refused_naming("det.txt:3", "sources"));
  const auto named =
      detections("frame,id,x,y,w,h,label\n1,,1,1,9,9,cat\n1,,1,1,9,9,dog\n1,,5,5,9,9,cat");
  const auto of_class = [](int id) { return FieldsAre(testing::_, 1.0F, id); };
  EXPECT_THAT(named.at(0), ElementsAre(of_class(0), of_class(1), of_class(0)));
}

TEST(Detections, HaveOneClassForAllSpellingsOfAName) {
  std::string file = "frame,x,y,w,h,label\n";
  for (const char* name : {"v\u00E9lo", "V\u00C9LO", "ve\u0301lo", "velo", "v\xE9lo", "v\xE8lo"})
    file.append("1,1,1,9,9,").append(name).append("\n");
  const Detections found = detections(file);
  std::vector<int> classes;
  for (const auto& detection : found.at(0)) classes.push_back(detection.class_id);
  EXPECT_THAT(classes, ElementsAre(0, 0, 0, 1, 0, 2));
}

TEST(Detections, WithoutAClassGetNoneThatHasAName) {
  const Detections found = detections("frame,x,y,w,h,label\n1,1,1,9,9,n/a\n1,1,1,9,9,cat");
  EXPECT_NE(found.at(0).at(0).class_id, found.at(0).at(1).class_id);
}

TEST(Tables, MayCountFramesFromZero) {
  using testing::Key;
  const std::string box = ",1,10,20,30,40\n";
  EXPECT_THAT(detections("2" + box + "0" + box + "5" + box), ElementsAre(Key(0), Key(2), Key(5)));
  EXPECT_THAT(detections("frame0,id,x,y,w,h\n2" + box), ElementsAre(Key(2)));
  EXPECT_THAT(detections("file,id,x,y,w,h\n0.jpg" + box + "1.jpg" + box),
              ElementsAre(Key(0), Key(1)));
  const std::vector<Target> targets = parse_mot("3,2,1,1,9,9\n0" + box + "4" + box, "gt.txt");
  EXPECT_EQ(std::tuple(targets.at(0).first, targets.at(0).end(), targets.at(1).first),
            std::tuple(0U, 5U, 3U));
}

TEST(Tables, TakeTimesForFramesOnlyIfTheyCount) {
  const auto at = [](const char* first, const char* second) {
    return detections(text("time,id,x,y,w,h\n", first, ",1,1,1,9,9\n", second, ",1,1,1,9,9"));
  };
  EXPECT_THAT(at("1", "6"), ElementsAre(testing::Key(0), testing::Key(5)));
  EXPECT_THAT(at("0", "1"), ElementsAre(testing::Key(0), testing::Key(1)));
  EXPECT_THAT([&] { at("0", "0.04"); }, refused_naming("det.txt:3", "frame"));
  EXPECT_THAT([&] { at("0", "40"); }, refused_naming("times", "--columns"));
}

TEST(Tables, RefuseCornersWithoutAHeading) {
  const auto file = [](const char* lead, int moving, const char* end) {
    std::string rows;
    for (int i = 0; i < 9; ++i) {
      const int x = 10 + 5 * i;
      rows += text(i + 1, lead, x, ",20,", 90 + moving * x, ",80", end, "\n");
    }
    return rows;
  };
  for (const std::string& rows : {file(",7,", 1, ",0.9"), file(",", 1, ",0.9,0"),
                                  file(",", 1, ",0,0.9"), file(",", 1, ",90,2")}) {
    EXPECT_THAT([&] { detections(rows); }, refused_naming("corners", "--columns")) << rows;
  }
  EXPECT_THAT([&] { parse_mot(file(",7,", 1, ""), "k.txt"); }, refused_naming("corners"));
  EXPECT_EQ(detections(file(",7,", 0, ",0.9")).size(), 9U);
  EXPECT_EQ(detections("frame,id,x,y,w,h\n" + file(",7,", 1, "")).size(), 9U);
}

TEST(Tables, TakeAFewKeyframesOrThoseOfOneIdAsSizes) {
  EXPECT_EQ(parse_mot("1,1,20,15,40,30\n20,1,60,45,82,62\n", "k.txt").at(0).labels.at(19),
            Rect2d(60, 45, 82, 62));
  std::string rows;  // in which 1,x,y,w would pass for corners
  for (int i = 0; i < 5; ++i) rows += text(i + 1, ",1,", 10 + 20 * i, ",20,", 30 + 20 * i, ",15\n");
  EXPECT_EQ(parse_mot(rows, "k.txt").at(0).labels.at(4), Rect2d(90, 20, 110, 15));
}

TEST(Tables, GoByTheFrameWhereItsSizeIsKnown) {
  const auto last_in = [](const std::string& rows, cv::Size frame) {
    return parse_labels(rows, "gt.txt", {}, {}, [&] { return frame; }).back();
  };
  std::string grows;
  std::string stays;
  for (int i = 0; i < 20; ++i) {
    grows += text(20 + 3 * i, ",", 15 + 2 * i, ",", 40 + 4 * i, ",", 30 + 3 * i, "\n");
    stays += "150,10,510,300\n";
  }
  EXPECT_EQ(last_in(grows, {240, 160}), Rect2d(77, 53, 116, 87));
  EXPECT_THAT([&] { last_in(grows, {170, 120}); }, refused_naming("corners"));
  EXPECT_EQ(last_in(stays + "190,10,510,300", {660, 360}), Rect2d(190, 10, 510, 300));
  EXPECT_THAT([&] { last_in(stays, {640, 360}); }, refused_naming("gt.txt", "corners"));
  EXPECT_EQ(last_in(stays, {659, 360}), Rect2d(150, 10, 510, 300));
  EXPECT_EQ(last_in(stays, {500, 360}), Rect2d(150, 10, 510, 300)) << "nor do corners fit";
}

TEST(Tables, RefuseOneTargetsCornersWithoutAHeading) {
  const std::string rows = "10,20,50,80\n20,22,60,82\n30,24,71,85\n40,26,81,87\n";
  EXPECT_THAT([&] { parse_labels(rows, "gt.txt"); },
              refused_naming("gt.txt", "corners", "--columns x1,y1,x2,y2"));
  EXPECT_EQ(parse_labels(rows, "", {}, "x1,y1,x2,y2").at(3), cv::Rect2d(40, 26, 41, 61));
  EXPECT_EQ(parse_labels(rows, "", {}, "x,y,w,h").at(3), cv::Rect2d(40, 26, 81, 87));
  EXPECT_EQ(parse_labels("x,y,w,h\n" + rows, "").at(3), cv::Rect2d(40, 26, 81, 87));
}

TEST(Tables, RefuseTheDetectionsOfSeveralStreams) {
  for (const std::string url : {"rtsp://cam/***", "srt://cam:9000?***", "udp://cam:9000"}) {
    const std::string first = text("image,x,y,w,h,score,frame\n", url, ",10,20,30,40,1,1\n");
    EXPECT_EQ(detections(text(first, url, ",10,20,30,40,1,2\n")).size(), 2U);
    EXPECT_THAT([&] { detections(text(first, url, " (input 2),10,20,30,40,1,2\n")); },
                refused_naming("several sources"));
  }
}

TEST(Tables, DoNotTakeARowForAComment) {
  const std::string row = "bus,1,10,20,30,40\n";
  for (const std::string& rows : {text("#", row, row), text(row, "#", row), text("#", row)}) {
    EXPECT_THAT([&] { detections("label,frame,x,y,w,h\n" + rows); }, refused_naming("quotes"));
  }
  EXPECT_THAT(detections("label,frame,x,y,w,h\n\"#1\",1,10,20,30,40\n# a, b"), only_the_box(0, 1));
  EXPECT_THAT(detections("frame,x,y,w,h\n#1,5,5,5,5\n1,10,20,30,40"), only_the_box(0, 1));
}

TEST(Tables, OfOtherProgramsAreRefusedByName) {
  const std::string car = "Car 0 0 -1.5 10 20 40 60 1.6 1.6 3.2 -0.6 1.7 46.7 -1.5";
  for (const auto& one : std::vector<std::pair<std::string, const char*>>{
           {"0 1 " + car, "KITTI"},
           {car + " 0.9", "KITTI"},
           {"0 0.5 0.5 0.1 0.2", "YOLO"},
           {"3 0.5 0.5 0.1 0.2 0.9", "YOLO"},
           {"{\n  \"images\": [\n", "COCO"},
           {"[\n  {\"image_id\": 1, \"bbox\": [10, 20, 30, 40]}]", "COCO"},
           {"[{" + std::string(9 << 20, ' '), "COCO"},
           {"<annotation>\n<object>", "VOC"}}) {
    EXPECT_THAT([&] { detections(one.first); }, refused_naming("det.txt", one.second));
    EXPECT_THAT([&] { is_mot(one.first, "gt.txt"); }, refused_naming("gt.txt", one.second));
  }
  EXPECT_THAT(parse_detections("2 1 " + car, "det.txt", 0, {}, "frame0,id,class,_,_,_,x1,y1,x2,y2"),
              only_the_box(2, 1));
}

TEST(Tables, HaveManyWordsForAMissingValue) {
  for (const char* row : {"n/a", "N/a,N/a,N/a,N/a", "#N/A;#N/A;#N/A;#N/A", "- - - -", "none"}) {
    EXPECT_THAT(labels_for(3, text(row, "\n10,20,30,40\n", row)),
                ElementsAre(std::nullopt, kBox, std::nullopt))
        << row;
  }
}

TEST(Tables, MayBeJoinedOnWindows) {
  const std::string file =
      "\xEF\xBB\xBF"
      "frame,x,y,w,h\r\n1,10,20,30,40\r\n";
  EXPECT_EQ(detections(decode_text(file + file + "\x1A", "det.txt")).at(0).size(), 2U);
}

TEST(Tables, NameAnEmptyFieldByItsPlaceInTheFile) {
  EXPECT_THAT([] { detections("1,-1,,20,30,40,1"); }, refused_naming("det.txt:1", "field 3"));
  EXPECT_THAT([] { detections(",frame,x,y,w,h\n0,1,10,,30,40"); },
              refused_naming("det.txt:2", "field 4"));
}

TEST(Tables, RefuseNormalisedBoxes) {
  const std::string row = "1,1,0.2,0.3,0.1,1\n";
  EXPECT_THAT([] { parse_labels("0.2,0.3,0.1,1", "gt.txt"); }, refused_naming("gt.txt:1", "0..1"));
  EXPECT_THAT([&] { parse_mot(row, "gt.txt"); }, refused_naming("gt.txt:1", "0..1"));
  EXPECT_THAT([&] { detections(row + row + "1,1,0,0,1,1"); }, refused_naming("det.txt", "0..1"));
  EXPECT_EQ(detections(row + "1,1,5,5,9,9").at(0).size(), 2U);
  EXPECT_EQ(parse_labels("0,0,1,1", "gt.txt").at(0), Rect2d(0, 0, 1, 1));
}

}  // namespace
}  // namespace kcf::io
