// I420, YUYV, P010 and planar RGB give exactly the pixels of the older formats that hold the same
// picture, which kernels_test.cpp checks against OpenCV.

#include <deque>
#include <optional>

#include "support/device_image.hpp"
#include "support/fenced_image.hpp"
#include "support/yuv_planes.hpp"
#include "tracking/fixtures.hpp"
#include "tracking/processors.hpp"

namespace kcf::test {
namespace {

using enum PixelFormat;
using Mats = std::vector<cv::Mat>;

/// The planes of one picture in `format`. The YUV formats all hold the same one.
Mats planes_of(const cv::Mat& picture, PixelFormat format) {
  Mats channels;
  cv::split(picture, channels);
  if (format == rgb8) return {picture};
  if (format == rgb8_planar) return channels;
  const cv::Size half((picture.cols + 1) / 2, (picture.rows + 1) / 2);
  for (const int i : {1, 2}) cv::resize(channels[i], channels[i], half, 0, 0, cv::INTER_NEAREST);
  cv::Mat chroma;
  cv::merge(&channels[1], 2, chroma);
  return yuv_planes(channels[0], chroma, format);
}

/// A picture's planes, each with a pitch of its own, against a fence or on the device.
class Stored {
 public:
  enum class Place { after_fence, before_fence, device };

  Stored(const cv::Mat& picture, PixelFormat format, Place place)
      : size_(picture.size()), format_(format) {
    int i = 0;
    for (const cv::Mat& plane : planes_of(picture, format)) {
      if (place == Place::device) {
        const DeviceImage& copy = on_device_.emplace_back(plane);
        planes_[i] = {copy.data(), copy.pitch()};
      } else {
        const cv::Mat& copy =
            on_host_.emplace_back(plane, kFences[static_cast<int>(place)], i).pixels();
        planes_[i] = {copy.data, copy.step[0]};
      }
      ++i;
    }
  }

  Frame frame() const {
    return on_device_.empty() ? Frame::on_host(planes_, size_, format_)
                              : Frame::on_device(planes_, size_, format_);
  }

 private:
  cv::Size size_;
  PixelFormat format_;
  Frame::Planes planes_;
  std::deque<FencedImage> on_host_;
  std::deque<DeviceImage> on_device_;
};

class Formats : public EveryProcessor {
 protected:
  /// Calls `body(format, older, place)` for each format, with the older one that it must equal.
  template <typename Body>
  static void for_each_case(const Body& body) {
    using enum Stored::Place;
    for (const auto& [format, older] :
         {std::pair{i420, nv12}, {yuyv, nv12}, {p010, nv12}, {rgb8_planar, rgb8}}) {
      for (const Stored::Place place : {after_fence, before_fence, device}) {
        if (place == device && GetParam().backend == Backend::cpu) continue;
        SCOPED_TRACE(testing::Message()
                     << to_string(format) << " in place " << static_cast<int>(place));
        body(format, older, place);
      }
    }
  }
};
KCF_INSTANTIATE_PROCESSORS(Formats);

TEST_P(Formats, GiveTheSamePatchesAtAnySizeAndAngle) {
  Options settings = options(Preset::classic);
  settings.patch_size = {44, 36};
  Tracker tracker(settings);
  for (const auto& [size, box] :
       std::vector<std::pair<cv::Size, cv::Rect2f>>{{{320, 240}, {120.3F, 90.6F, 71, 53}},
                                                    {{321, 241}, {290, 215, 45, 40}},
                                                    {{321, 241}, {-5, -4, 12, 10}},
                                                    {{7, 5}, {1, 1, 5, 3}}}) {
    const cv::Mat picture = texture(size, 2);
    const auto patches = [&, start = box](const Stored& stored) {
      tracker.init(stored.frame(), start);
      cv::Mat all;
      cv::vconcat(tracker.inspect(stored.frame()).patches, all);
      return all;
    };
    for_each_case([&](PixelFormat format, PixelFormat older, Stored::Place place) {
      EXPECT_EQ(cv::norm(patches({picture, format, place}), patches({picture, older, place}),
                         cv::NORM_INF),
                0)
          << picture.size();
    });
  }
}

TEST_P(Formats, GiveTheSameBoxesForFewTargetsAndForMany) {
  const Scene scene;
  MultiTracker tracker(options(Preset::standard));
  for (const int count : {1, 20}) {
    const auto track = [&](PixelFormat format, Stored::Place place) {
      const std::vector<TargetId> ids = tracker.add_many(
          Stored(scene.frame(), format, place).frame(), std::vector(count, scene.box()));
      const Result result =
          tracker.update(Stored(scene.shifted(4, 3), format, place).frame()).back();
      for (const TargetId id : ids) tracker.remove(id);
      return result;
    };
    for_each_case([&](PixelFormat format, PixelFormat older, Stored::Place place) {
      const Result result = track(format, place);
      EXPECT_TRUE(same(result, track(older, place)));
      EXPECT_TRUE(near(result.box, scene.box() + cv::Point2f(4, 3), 1.5F));
    });
  }
}

TEST_P(Formats, UseTheLowBitsOfAFaintP010Frame) {
  cv::Mat_<ushort> planes(96, 64, 0x8000);
  for (int x = 0; x < 64; ++x) planes(cv::Rect(x, 0, 1, 64)) = 0x8000 + 64 * (x / 16);
  std::vector frames{Frame::on_host(planes.data, {64, 64}, planes.step, p010)};
  std::optional<DeviceImage> copy;
  if (GetParam().backend != Backend::cpu) {
    copy.emplace(planes);
    frames.push_back(Frame::on_device(copy->data(), {64, 64}, copy->pitch(), p010));
  }
  for (const Frame& frame : frames) {
    Tracker tracker(options(Preset::standard));
    tracker.init(frame, {16, 16, 32, 32});
    double darkest = 0;
    double brightest = 0;
    cv::minMaxLoc(tracker.inspect(frame).patches.at(0).reshape(1), &darkest, &brightest);
    EXPECT_NEAR(brightest - darkest, 3 * 1.164, 1);
  }
}

TEST(FramePlanes, FollowEachOtherInOneBlock) {
  const std::array<char, 200> block{};
  const auto offsets = [&](PixelFormat format) {
    std::vector<std::pair<int, int>> found;
    const Frame frame = Frame::on_host(block.data(), {5, 3}, 12, format);
    for (const auto& [data, pitch] : frame.planes()) {
      if (data != nullptr) found.emplace_back(static_cast<const char*>(data) - block.data(), pitch);
    }
    return found;
  };
  using Offsets = std::vector<std::pair<int, int>>;
  EXPECT_EQ(offsets(i420), (Offsets{{0, 12}, {36, 6}, {48, 6}}));
  EXPECT_EQ(offsets(yuyv), (Offsets{{0, 12}}));
  EXPECT_EQ(offsets(p010), (Offsets{{0, 12}, {36, 12}}));
  EXPECT_EQ(offsets(rgb8_planar), (Offsets{{0, 12}, {36, 12}, {72, 12}}));
  EXPECT_THAT([&] { Frame::on_host(block.data(), {5, 3}, 10, yuyv); }, throws_naming("10", "12"));
  const Frame::Planes two{{{block.data(), 8}, {block.data(), 4}}};
  EXPECT_THAT([&] { Frame::on_host(two, {5, 3}, i420); }, throws_naming("third plane", "null"));
}

}  // namespace
}  // namespace kcf::test
