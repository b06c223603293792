#include <gmock/gmock.h>

#include <opencv2/core.hpp>
#include <set>

#include "media/draw.hpp"
#include "media/video/address.hpp"

namespace kcf::io {
namespace {

TEST(Address, LosesItsSecretsAndNothingElse) {
  for (const auto& [url, shown] : std::vector<std::pair<const char*, const char*>>{
           {"rtsp://me:secret@cam:554/a", "rtsp://me:***@cam:554/a"},
           {"rtsp://me:s@c/r?t#@cam/a", "rtsp://me:***@cam/a"},
           {"rtsp://me:my key=a&b@cam/a", "rtsp://me:***@cam/a"},
           {"rtsp://me@cam:554/a?channel=1", "rtsp://me@cam:554/a?channel=1"},
           {"srt://cam:9000?Passphrase=secret&latency=9",
            "srt://cam:9000?Passphrase=***&latency=9"},
           {"rtsp://cam/user=me&password=secret&s=0", "rtsp://cam/user=me&password=***&s=0"},
           {"http://cam:80/a?pwd=sec@ret", "http://cam:***"}}) {
    EXPECT_EQ(without_password(url), shown);
    EXPECT_EQ(without_password(shown), shown);
  }
  EXPECT_EQ(without_passwords("no rtsp://a:b@c/d: see http://e?token=f, or g"),
            "no rtsp://a:***@c/d: see http://e?token=***, or g");
  EXPECT_EQ(url_location("rtsp://me:secret@cam:554/a?token=b"), "cam:554/a");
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
