#include <gmock/gmock.h>

#include <opencv2/core.hpp>
#include <set>

#include "media/draw.hpp"
#include "media/video/address.hpp"
#include "media/video/playlist.hpp"

namespace kcf::io {
namespace {

TEST(Address, ShowsOnlyItsHost) {
  for (const auto& [url, shown] : std::vector<std::pair<const char*, const char*>>{
           {"udp://cam:554", "udp://cam:554"},
           {"rtmp://cam/live/key", "rtmp://cam/***"},
           {"rtsp://[::1]:554/a", "rtsp://[::1]:554/***"},
           {"rtsp://me:s@cret@cam:554/a", "rtsp://***@cam:554/***"},
           {"rtsp://me:s@c/rt@cam/a", "rtsp://***"},
           {"rtsp://token@cam:554/a?channel=1", "rtsp://***@cam:554/***"},
           {"srt://cam:9000?Passphrase=secret&latency=9", "srt://cam:9000?***"},
           {"rtsp://cam;password=secret/b", "rtsp://***"},
           {"rtsp://me:my key=a&b@cam/a", "rtsp://***@cam/***"},
           {"http://cam:80/a?pwd=sec@ret", "http://***"},
           {"rtsp://me:secret/a", "rtsp://***"},
           {"a file?.mp4", "a file?.mp4"}}) {
    EXPECT_EQ(without_password(url), shown);
    EXPECT_EQ(without_password(shown), shown);
  }
  EXPECT_EQ(without_passwords("no rtsp://a:b@c/d: see http://e?f, or g"),
            "no rtsp://***@c/***: see http://e?***, or g");
  EXPECT_EQ(url_host("rtsp://me:secret@cam:554/a?token=b"), "cam:554");
  EXPECT_EQ(shown_input("rtsp://cam/a", 1), "rtsp://cam/*** (input 2)");
}

TEST(Playlists, NameTheirParts) {
  using testing::ElementsAre;
  EXPECT_THAT(parse_playlist("#EXTM3U\r\n#EXT-X-MAP:URI=\"i,t.mp4\"\r\n#EXTINF:1,\r\na b.m4s\r\n"),
              ElementsAre("i,t.mp4", "a b.m4s"));
  EXPECT_THAT(parse_playlist("ffconcat version 1.0\n# file no\nfile 'a b'\\''c'\nduration 2"),
              ElementsAre("a b'c"));
  EXPECT_THAT(parse_playlist("<MPD><BaseURL>v/</BaseURL><S media='$Number%05d$.m4s'/></MPD>"),
              ElementsAre("v/", "v/%d.m4s"));
  EXPECT_THAT(parse_playlist("file a.mp4"), testing::IsEmpty());
}

TEST(Playlists, GiveTheLengthOfTheirLastSegmentIfItIsExact) {
  const std::string first = "#EXTM3U\n#EXTINF:2.000,\na.ts\n";
  const std::string both = first + "#EXTINF:0.440,title\nv/b.ts?k=1\n#EXT-X-ENDLIST\n";
  EXPECT_EQ(seconds_of_last_segment(both, "http://cam/v/b.ts?k=1"), 0.44);
  EXPECT_EQ(seconds_of_last_segment(both, "http://cam/a.ts"), std::nullopt);
  EXPECT_EQ(seconds_of_last_segment("#EXTM3U\n#EXTINF:0.440,\na.ts\n", "a.ts"), std::nullopt);
  const auto last = [&](const char* seconds) {
    return seconds_of_last_segment(first + "#EXTINF:" + seconds + ",\nb.ts\n", "b.ts");
  };
  for (const char* rounded : {"2", "2.0", "2.5", "2.000"}) EXPECT_EQ(last(rounded), std::nullopt);
  EXPECT_EQ(last("2.000000"), 2);
  EXPECT_EQ(seconds_of_last_segment("#EXTINF:1.000000,\na.ts\n#EXTINF:1.000000,\nb.ts\n", "b.ts"),
            std::nullopt);
}

TEST(Annotation, GivesEachIdItsOwnColour) {
  std::set<std::array<double, 3>> colours;
  for (TargetId id = 0; id < 100; ++id) {
    const cv::Scalar colour = colour_of(id);
    colours.insert({colour[0], colour[1], colour[2]});
    EXPECT_GT(cv::norm(colour, colour_of(id + 1)), 100);
  }
  EXPECT_EQ(colours.size(), 100U);
}

TEST(Annotation, DrawsAShortTrailInTheTargetsColour) {
  const cv::Mat black = cv::Mat::zeros(100, 400, CV_8UC3);
  Trails trails;
  for (int i = 0; i < 60; ++i) trails.extend({{{7, cv::Rect(5 * i, 40, 20, 21)}}}, black.size());
  const cv::Mat drawn = annotated(black, {}, trails);
  EXPECT_EQ(cv::Scalar(drawn.at<cv::Vec3b>(50, 200)), colour_of(7));
  EXPECT_EQ(drawn.at<cv::Vec3b>(50, 100), cv::Vec3b());
  trails.extend({}, black.size());
  EXPECT_EQ(cv::norm(annotated(black, {}, trails)), 0);
}

}  // namespace
}  // namespace kcf::io
