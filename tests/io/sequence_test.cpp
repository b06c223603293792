#include "datasets/sequence.hpp"

#include "datasets/dataset.hpp"
#include "io/scratch.hpp"

namespace kcf::io {
namespace {

using testing::ElementsAre;

std::string rows(int count) {
  std::string content;
  for (int i = 1; i <= count; ++i) content += text(i, ",2,3,4\n");
  return content;
}

class Folders : public WithScratchFolder {
 protected:
  void put_images(const std::string& folder, int first, int last) const {
    for (int i = first; i <= last; ++i) put(text(folder, "/", i, ".jpg"));
  }

  Sequence read(const std::string& folder, std::optional<std::size_t> first_frame = {}) const {
    SequenceFiles files = find_sequence(at(folder));
    files.first_frame = first_frame;
    return read_sequence(files);
  }

  FrameList frames_for_a_box(const std::string& folder) const {
    SequenceFiles files = find_sequence(at(folder));
    files.boxes_given = true;
    return read_sequence(files).frames;
  }

  std::vector<std::string> dataset_names(const std::string& folder) const {
    std::vector<std::string> names;
    for (const SequenceFiles& files : find_dataset(at(folder))) names.push_back(files.name);
    return names;
  }
};

TEST_F(Folders, ImagesComeInNaturalOrderWithoutStrays) {
  for (const char* name :
       {"f10.png", "f2.JPG", "f01.jpeg", "Thumbs.db", "._f1.jpg", "folder.jpg"}) {
    put(text("s/", name));
  }
  EXPECT_THAT(read("s").frames.names, ElementsAre("f01.jpeg", "f2.JPG", "f10.png"));
  EXPECT_TRUE(read("s").targets.empty());
}

TEST_F(Folders, AListIsRelativeToItsFolder) {
  put_images("s/a b", 1, 2);
  put("s/images.txt", "\"a b\\2.jpg\"\r\n\r\na b\\1.jpg");
  put("s/region.txt", rows(1));
  const Sequence sequence = read("s");
  EXPECT_EQ(sequence.frames[0], at("s/a b/2.jpg"));
  EXPECT_EQ(sequence.frames.size(), 2U);
  EXPECT_FALSE(sequence.labelled);
}

TEST_F(Folders, OtbDavidStartsLate) {
  put_images("David/img", 1, 770);
  put("David/groundtruth_rect.txt", rows(471));
  EXPECT_EQ(read("David/").frames.names.front(), "300.jpg");
  EXPECT_EQ(read("David").frames.size(), 471U);
  put("David/img/1 (copy).jpg");
  std::filesystem::remove(at("David/img/400.jpg"));
  for (const FrameList& frames : {read("David").frames, frames_for_a_box("David")}) {
    ASSERT_EQ(frames.size(), 471U);
    EXPECT_EQ(frames.names[0], "300.jpg");
    EXPECT_EQ(frames.names[100], "400.jpg");
  }
  put("David/groundtruth_rect.txt", rows(470));
  EXPECT_THAT([&] { read("David"); }, refused_naming("470", "769", "--first-frame"));
}

TEST_F(Folders, AnyOtherMismatchNeedsTheFirstFrame) {
  put_images("s/img", 1, 5);
  put("s/groundtruth.txt", rows(2));
  EXPECT_THAT([&] { read("s"); }, refused_naming("2 frames", "5 images", "--first-frame"));
  EXPECT_THAT(read("s", 3).frames.names, ElementsAre("3.jpg", "4.jpg"));
  EXPECT_THAT([&] { read("s", 5); }, refused_naming("2 frames", "5 images"));
  EXPECT_THAT([&] { read("s", 6); }, refused_naming("6", "5 images"));
}

TEST_F(Folders, AGapInTheNumbersIsAMissingFrameIfTheLabelsSaySo) {
  for (const char* name : {"s/f008.jpg", "s/f009.jpg", "s/f011.jpg"}) put(name);
  put("s/groundtruth.txt", rows(3));
  EXPECT_EQ(read("s").frames.size(), 3U);
  put("s/groundtruth.txt", rows(4));
  EXPECT_THAT(read("s").frames.names, ElementsAre("f008.jpg", "f009.jpg", "f010.jpg", "f011.jpg"));
  put("s/groundtruth.txt", rows(5));
  EXPECT_THAT([&] { read("s"); }, refused_naming("5 frames", "3 images"));
}

TEST_F(Folders, AGapOrAStrayDoesNotShiftLabelsThatCoverAPart) {
  put_images("s", 1, 4);
  put_images("s", 6, 12);
  put("s/groundtruth.txt", rows(3));
  EXPECT_THAT(read("s", 3).frames.names, ElementsAre("3.jpg", "4.jpg", "5.jpg"));
  put("s/7 (copy).jpg");
  EXPECT_THAT(read("s", 5).frames.names, ElementsAre("6.jpg", "7.jpg", "8.jpg"));
  for (const int i : {5, 10, 15, 20}) put(text("fifths/", i, ".jpg"));
  put("fifths/groundtruth.txt", rows(2));
  EXPECT_THAT(read("fifths", 2).frames.names, ElementsAre("10.jpg", "15.jpg"));
}

TEST_F(Folders, StraysOfAnyNameAreSkipped) {
  put_images("s", 1, 5);
  for (const char* stray : {"3 (copy).jpg", "3 (1).jpg", "1 - Copy.jpg", "Copy of 2.jpg", "4.png",
                            "5_mask.png", "preview1.jpg"}) {
    const std::filesystem::path file = put(text("s/", stray));
    EXPECT_THAT(read("s").frames.names, ElementsAre("1.jpg", "2.jpg", "3.jpg", "4.jpg", "5.jpg"))
        << stray;
    std::filesystem::remove(file);
  }
  for (int i = 1; i <= 5; ++i) put(text("s/", i, " (copy).jpg"));
  EXPECT_THAT(read("s").frames.names, ElementsAre("1.jpg", "2.jpg", "3.jpg", "4.jpg", "5.jpg"));
}

TEST_F(Folders, OtherNamesAreFramesIfTheyAreAClipOrTheLabelsCountThem) {
  for (const char* name : {"a1", "a2", "a3", "a4", "b1", "b2"}) put(text("two/", name, ".jpg"));
  EXPECT_EQ(read("two").frames.size(), 6U);
  for (const char* name : {"0_57", "0_58", "0_59", "1_00"}) put(text("clock/", name, ".jpg"));
  EXPECT_EQ(read("clock").frames.size(), 4U);
  put_images("s", 1, 4);
  put("s/2b.jpg");
  put("s/groundtruth.txt", rows(5));
  EXPECT_EQ(read("s").frames.names.at(2), "2b.jpg");
}

TEST_F(Folders, AStrayDoesNotStandInForAMissingFrame) {
  for (const char* name : {"1", "2", "2 (copy)", "3", "5"}) put(text("s/", name, ".jpg"));
  put("s/groundtruth.txt", rows(5));
  EXPECT_THAT(read("s").frames.names, ElementsAre("1.jpg", "2.jpg", "3.jpg", "4.jpg", "5.jpg"));
}

TEST_F(Folders, AGapStaysOpenWhereRowsGiveFrameNumbers) {
  for (const int i : {1, 2, 4, 5}) put(text("s/img1/", i, ".jpg"));
  EXPECT_EQ(read("s").frames.names.at(2), "3.jpg");
  put("s/gt/gt.txt", "1,1,1,2,3,4\n4,1,1,2,3,4\n");
  EXPECT_EQ(read("s").frames.names.at(2), "3.jpg");
  EXPECT_EQ(frames_for_a_box("s").names.at(2), "4.jpg");
  put_images("late/img1", 2, 9);
  EXPECT_THAT([&] { read("late"); }, refused_naming("before 2.jpg"));
  put_images("half/img1", 9, 16);
  EXPECT_EQ(read("half").frames.size(), 8U);
}

TEST_F(Folders, TheCountTellsAMissingLabelFromAnEmptyRow) {
  put_images("s", 1, 4);
  put("s/groundtruth.txt", "x,y,w,h\n1,2,3,4\n,,,\n3,2,3,4\n4,2,3,4\n");
  EXPECT_EQ(read("s").targets.at(0).labels.at(1), std::nullopt);
  EXPECT_EQ(read("s", 2).targets.at(0).labels.at(1), cv::Rect2d(3, 2, 3, 4));
  put_images("s", 5, 9);
  EXPECT_THAT([&] { read("s", 2); }, refused_naming("empty rows", "NaN"));
}

TEST_F(Folders, VotMayHaveOnlyInfraredOrDepth) {
  put_images("s/depth", 1, 2);
  put("s/sequence", "channels.depth=depth/%08d.png");
  EXPECT_EQ(read("s").frames[0], at("s/depth/1.jpg"));
  put_images("s/ir", 1, 2);
  put("s/sequence", "channels.depth=depth/%08d.png\nchannels.ir=ir");
  EXPECT_EQ(read("s").frames[0], at("s/ir/1.jpg"));
  put_images("s/color", 1, 2);
  EXPECT_EQ(read("s").frames[0], at("s/color/1.jpg"));
}

TEST_F(Folders, AStrayLabelFileDoesNotReplaceTheLabels) {
  put_images("s", 1, 2);
  put("s/groundtruth.txt", rows(2));
  put("s/groundtruth_old.txt", rows(2));
  EXPECT_THAT([&] { read("s"); }, refused_naming("groundtruth.txt", "groundtruth_old.txt"));
  EXPECT_EQ(frames_for_a_box("s").size(), 2U);
  put("s/sequence");
  EXPECT_EQ(read("s").targets.at(0).name, "old");
}

TEST_F(Folders, VotGivesItsLength) {
  put_images("s/color", 1, 4);
  put("s/sequence", "length=2");
  put("s/groundtruth.txt", rows(1));
  EXPECT_THAT(read("s").frames.names, ElementsAre("1.jpg", "2.jpg"));
  put("s/groundtruth.txt", rows(2));
  EXPECT_THAT(read("s").frames.names, ElementsAre("1.jpg", "2.jpg"));
  put("s/sequence", "length=5");
  EXPECT_THAT([&] { frames_for_a_box("s"); }, refused_naming("sequence gives 5", "has 4"));
}

TEST_F(Folders, OtbHasAFilePerTargetAndOneMayBeEmpty) {
  put_images("s/img", 1, 3);
  put("s/groundtruth_rect.1.txt", rows(3));
  put("s/groundtruth_rect.2.txt", rows(3));
  EXPECT_EQ(read("s").targets.at(1).name, "2");
  put("s/groundtruth_rect.1.txt");
  EXPECT_EQ(read("s").targets.size(), 1U);
}

TEST_F(Folders, VotNamesItsChannelAndHasSeveralObjects) {
  put_images("s/rgb", 1, 3);
  put("s/sequence", "channels.color=rgb/%08d.jpg ; the frames\r\nfps=12\r\n");
  put("s/groundtruth_a.txt", rows(2));
  put("s/groundtruth_b.txt", "1\nm5,6,3,2,1,3,1,1\n0\n");
  put("s/groundtruth__ignore.txt", rows(3));
  const Sequence sequence = read("s");
  EXPECT_EQ(sequence.frames[2], at("s/rgb/3.jpg"));
  ASSERT_EQ(sequence.targets.size(), 2U);
  EXPECT_EQ(sequence.targets[1].first, 1U);
  EXPECT_EQ(find_sequence(at("s")).fps, 12);
  put("s/sequence", "channels.color=gone/%08d.jpg");
  EXPECT_THAT([&] { read("s"); }, refused_naming("sequence", "gone"));
}

TEST_F(Folders, Tc128GivesItsRangeByFileNumber) {
  put_images("Cup/img", 4, 9);
  put("Cup/Cup_gt.txt", rows(2));
  put("Cup/Cup_frames.txt", "first;last\n6;7\n;\n");
  EXPECT_THAT(read("Cup").frames.names, ElementsAre("6.jpg", "7.jpg"));
  EXPECT_THAT(frames_for_a_box("Cup").names, ElementsAre("6.jpg", "7.jpg"));
  put("Cup/Cup_frames.txt", "6,8");
  EXPECT_THAT([&] { read("Cup"); }, refused_naming("Cup_frames.txt gives 3", "labels 2"));
}

TEST_F(Folders, MotChallengeMayHaveFramesWithoutRows) {
  put_images("s/img1", 1, 4);
  put("s/seqinfo.ini", "[Sequence]\nimDir=img1\nframeRate=25\n");
  put("s/gt/gt.txt", "1,1,1,2,3,4,1,2.5,3.5,0\n2,1,1,2,3,4,1,2.5,3.5,0\n2,2,1,2,3,4,1,2.5,3.5,0\n");
  EXPECT_EQ(read("s").frames.size(), 4U);
  EXPECT_EQ(read("s").targets.size(), 2U);
}

TEST_F(Folders, AFrameRateIsReadOrRefused) {
  put_images("s/img1", 1, 2);
  const auto fps = [&](const char* rate) {
    put("s/seqinfo.ini", text("[Sequence]\r\nframeRate = ", rate, "\r\n"));
    return find_sequence(at("s")).fps;
  };
  for (const char* rate : {"12.5", "12,5", "25/2", "25 / 2", "12.5 fps"})
    EXPECT_EQ(fps(rate), 12.5);
  for (const char* rate : {"N/A", "0/0", ""}) EXPECT_EQ(fps(rate), kAssumedFps);
  for (const char* rate : {"fast", "25/0", "1e99"}) {
    EXPECT_THAT([&] { fps(rate); }, refused_naming("seqinfo.ini", rate));
  }
}

TEST_F(Folders, APathThatCannotBeLookedAtIsBadData) {
  put("long/sequence", "channels.color=" + std::string(300, 'a'));
  EXPECT_THAT([&] { read("long"); }, refused_naming("aaa", "too long"));
  put_images("loop", 1, 2);
  std::filesystem::create_symlink("groundtruth.txt", at("loop/groundtruth.txt"));
  EXPECT_THAT([&] { read("loop"); }, refused_naming("groundtruth.txt", "symbolic links"));
}

TEST_F(Folders, Uav123KeepsItsLabelsApart) {
  put_images("u/data_seq/UAV123/bike1", 1, 2);
  put_images("u/data_seq/UAV123/bird1", 1, 5);
  put("u/anno/UAV123/bike1.txt", rows(2));
  put("u/anno/UAV123/bird1_1.txt", rows(2));
  put("u/anno/UAV123/bird1_2.txt", rows(3));
  put("u/anno/UAV123/att/bike1.txt", "1,0,1\n");
  EXPECT_TRUE(read("u/data_seq/UAV123/bike1").labelled);
  EXPECT_THAT([&] { read("u/data_seq/UAV123/bird1", 3); },
              refused_naming("bird1_1.txt", "bird1_2.txt"));
  EXPECT_THAT(dataset_names("u"), ElementsAre("bike1", "bird1_1", "bird1_2"));
  SequenceFiles part = find_dataset(at("u"))[2];
  part.first_frame = 3;
  EXPECT_THAT(read_sequence(part).frames.names, ElementsAre("3.jpg", "4.jpg", "5.jpg"));

  put("u/anno/UAV20L/bird1.txt", rows(5));
  EXPECT_THAT(dataset_names("u"), ElementsAre("UAV20L-bird1", "bike1", "bird1_1", "bird1_2"));
  EXPECT_THAT(dataset_names("u/anno/UAV20L/"), ElementsAre("bird1"));
  EXPECT_EQ(read_sequence(find_dataset(at("u/anno/UAV20L"))[0]).frames.size(), 5U);
}

TEST_F(Folders, DataSetsAreFoundAtAnyUsualDepth) {
  put_images("d/lasot/cat/cat-10/img", 1, 2);
  put("d/lasot/cat/cat-10/groundtruth.txt", rows(2));
  put_images("d/got/Val_1", 1, 2);
  put("d/got/Val_1/groundtruth.txt", rows(2));
  put("d/got/Val_1/absence.label", "0\n0\n");
  put("d/got/list.txt", "Val_1\n");
  EXPECT_THAT(dataset_names("d"), ElementsAre("Val_1", "cat-10"));
  for (const SequenceFiles& files : find_dataset(at("d")))
    EXPECT_EQ(read_sequence(files).frames.size(), 2U);
  EXPECT_THAT([&] { find_dataset(at("d/lasot/cat/cat-10/img")); }, refused_naming("no sequence"));
}

}  // namespace
}  // namespace kcf::io
