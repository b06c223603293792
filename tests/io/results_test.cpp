#include "datasets/score.hpp"
#include "datasets/tables/result_format.hpp"
#include "datasets/trax.hpp"
#include "files/lines.hpp"
#include "io/scratch.hpp"

namespace kcf::io {
namespace {

using cv::Rect2d;
using testing::ElementsAre;
using testing::Pair;

TEST(ResultFormats, WriteWhatTheyPromise) {
  const std::vector<Result> lost{{2, {10.25F, -0.25F, 40, 20}, 90, 0.125F, Status::lost}};
  EXPECT_EQ(ResultStyle{Format::integers}.lines(4, lost), "10,0,40,20\n");
  EXPECT_EQ(ResultStyle{Format::otb}.lines(4, lost), "10.25,-0.25,40,20\n");
  EXPECT_EQ(ResultStyle{Format::vot}.lines(4, lost),
            "40.25,-10.25,40.25,29.75,20.25,29.75,20.25,-10.25\n");
  EXPECT_EQ(ResultStyle{Format::mot}.lines(4, lost), "5,3,10.25,-0.25,40,20,0.125,-1,-1,-1\n");
  EXPECT_EQ(
      ResultStyle{Format::jsonl}.lines(4, lost),
      R"({"frame":4,"id":2,"box":[10.25,-0.25,40,20],"angle":90,"confidence":0.125,"status":"lost"})"
      "\n");
  EXPECT_EQ((ResultStyle{Format::otb, WhenLost::empty}.lines(4, lost)), "0,0,0,0\n");
  EXPECT_EQ((ResultStyle{Format::mot, WhenLost::empty}.lines(4, lost)), "");
  EXPECT_EQ(ResultStyle{}.lines(4, {}), "0,0,0,0\n");
}

TEST(Scores, FollowTheOnePassRule) {
  const Rect2d box(0, 0, 40, 40);
  // The first box counts as perfect. Then an overlap of exactly 1/3 at 20 px, no target, no box.
  const Score one = score({box, box, std::nullopt, box},
                          {std::nullopt, box + cv::Point2d(20, 0), box, std::nullopt});
  EXPECT_DOUBLE_EQ(one.auc(), (20.0 + 7.0) / 21 / 3);
  EXPECT_DOUBLE_EQ(one.precision(), 2.0 / 3);
  EXPECT_DOUBLE_EQ(one.within[19], 1.0 / 3);
  EXPECT_DOUBLE_EQ(mean({one, score({box}, {box})}).precision(), 5.0 / 6);
  EXPECT_THAT([&] { score({box, box}, {box}); }, test::throws_naming("1 results", "2 labelled"));
}

TEST(Scores, PoolConfidenceOverGoodAndBadFrames) {
  const Rect2d box(0, 0, 10, 10);
  const Rect2d far(50, 0, 10, 10);
  ConfidenceScore pool;
  pool.add(box, {0, box, 0, 0.9F, Status::tracking});
  pool.add(box, {0, box, 0, 0.4F, Status::lost});
  EXPECT_EQ(pool.roc_area(), std::nullopt);
  ConfidenceScore other;
  other.add(box, {0, far, 0, 0.4F, Status::tracking});
  other.add(box, {0, far, 0, 0.1F, Status::lost});
  other.add(std::nullopt, {0, far, 0, 1, Status::lost});
  other.add(box, {0, box + cv::Point2d(5, 0), 0, 0, Status::lost});  // neither good nor bad
  pool.add(other);
  EXPECT_EQ(pool.roc_area(), 3.5 / 4);
  EXPECT_EQ(pool.lost_on_good(), 0.5);
  EXPECT_EQ(pool.lost_on_bad(), 2.0 / 3);
}

TEST(Trax, ParsesQuotesEscapesAndProperties) {
  const TraxMessage message =
      parse_trax(R"(@@TRAX:FRAME "file:///a b/x=\"1\".jpg" bare\ word k=1 "k=a\nb" e= )")
          .value_or(TraxMessage());
  EXPECT_EQ(message.name, "frame");
  EXPECT_THAT(message.arguments, ElementsAre("file:///a b/x=\"1\".jpg", "bare word"));
  EXPECT_THAT(message.properties, ElementsAre(Pair("e", ""), Pair("k", "a\nb")));
  EXPECT_FALSE(parse_trax("a log line"));
  EXPECT_THAT([] { parse_trax("@@TRAX:frame \"open"); }, refused_naming("quote"));
}

TEST(Trax, WritesOneLineOfAscii) {
  EXPECT_EQ(format_trax({"quit", {}, {{"trax.reason", "\"µ\\\n"}}}),
            R"(@@TRAX:quit "trax.reason=\"??\\\n")"
            "\n");
}

using Files = WithScratchFolder;

TEST_F(Files, HaveOneWriterAtATime) {
  OutputFile first(at("a"));
  first.write("first");
  std::filesystem::create_symlink("a", at("link"));
  EXPECT_THAT([&] { const OutputFile second(at("link")); }, refused_naming("link", "another run"));
  EXPECT_THAT([&] { write_file(at("a"), "second"); }, refused_naming("another run"));
  first.close();
  EXPECT_EQ(read_text(at("a")), "first");
}

TEST_F(Files, KeepTheirLinksAndPermissionsWhenReplaced) {
  namespace fs = std::filesystem;
  const fs::perms given = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(put("a", "earlier"), given);
  fs::create_symlink("a", at("link"));
  write_file(at("link"), "new");
  EXPECT_EQ(read_text(at("a")), "new");
  EXPECT_EQ(fs::status(at("a")).permissions(), given);
  EXPECT_EQ(std::distance(fs::directory_iterator(at("")), {}), 2);
}

TEST_F(Files, AreReadUpToALimit) {
  std::string bytes;
  read_file(put("a", "12345"), 5, bytes);
  EXPECT_EQ(bytes, "12345");
  EXPECT_THAT([&] { read_file(at("a"), 4, bytes); }, refused_naming("limit"));
  EXPECT_THAT([&] { read_file("/dev/zero", 100'000, bytes); }, refused_naming("limit"));
}

}  // namespace
}  // namespace kcf::io
