// The order and the faults of batched decoding, with libjpeg in the GPU's place.
// tests/apps/test_gpu_decoding.py runs the real one.

#include "media/images/gpu_jpeg.hpp"

#include <numeric>
#include <opencv2/core.hpp>

#include "io/scratch.hpp"
#include "media/footage.hpp"

namespace kcf::io {
namespace {

using testing::ElementsAre;

const cv::Size kSize(48, 32);
constexpr int kRefusedLevel = 250;

class HostDecoder : public GpuJpegDecoder {
 public:
  Batch decode(std::span<const std::string_view> files, JpegShape) override {
    const auto images = std::make_shared<std::vector<cv::Mat>>();
    Batch batch{{}, images};
    for (const std::string_view file : files) {
      cv::Mat& image = images->emplace_back();
      decode_jpeg(file, image);
      if (image.data[0] == kRefusedLevel) throw Error("refused");
      batch.frames.emplace_back(image);
    }
    return batch;
  }
};

class Batches : public WithScratchFolder {
 protected:
  static constexpr int kFrames = 43;

  /// Frame i has the level i throughout.
  Batches() {
    frames_.folder = at("");
    for (int i = 0; i < kFrames; ++i) {
      frames_.names.push_back(text(i, ".jpg"));
      store(i, cv::Mat(kSize, CV_8UC3, cv::Scalar::all(i)));
    }
  }

  void store(int index, const cv::Mat& image) {
    put(frames_.names[index], encode_jpeg(image, 100));
  }

  void play(int threads = 2) {
    VideoOptions options;
    options.decoder = Decoder::cpu;
    options.threads = threads;
    options.explain = true;
    options.notify = [&](std::string_view line) {
      const std::size_t name = line.rfind('/') + 1;
      const std::size_t end = line.find(".jpg", name);
      reports_.push_back(
          text(line.substr(name, end - name), ":", line.substr(std::min(end + 6, line.size()))));
    };
    const auto images =
        play_images(frames_, options, kAssumedFps, 0, std::make_shared<HostDecoder>());
    levels_.clear();
    std::vector<Picture> kept;
    while (const auto picture = images->next()) {
      ASSERT_EQ(picture->frame().format(), PixelFormat::bgr8);
      levels_.push_back(picture->image().data[0]);
      kept.push_back(*picture);
    }
    for (const Picture& picture : kept) {
      ASSERT_EQ(*static_cast<const uchar*>(picture.frame().data()), levels_[picture.index]);
    }
  }

  static std::vector<int> counting(int count) {
    std::vector<int> levels(count);
    std::iota(levels.begin(), levels.end(), 0);
    return levels;
  }

  FrameList frames_;
  std::vector<int> levels_;
  std::vector<std::string> reports_;
};

TEST_F(Batches, ComeInOrderOnAnyNumberOfThreads) {
  for (const std::size_t decoders : {2, 3, 9}) {
    play(decoders);
    EXPECT_EQ(levels_, counting(kFrames));
  }
  EXPECT_THAT(reports_, ElementsAre("0:", "0:", "0:"));
}

TEST_F(Batches, LeaveToTheCpuWhatIsUnlikeTheFirstOrRefused) {
  store(3, cv::Mat(kSize, CV_8UC1, cv::Scalar(3)));
  store(18, cv::Mat(kSize, CV_8UC3, cv::Scalar::all(kRefusedLevel)));
  play();
  std::vector<int> expected = counting(kFrames);
  expected[18] = kRefusedLevel;
  EXPECT_EQ(levels_, expected);
  EXPECT_THAT(reports_, ElementsAre("0:", "3:it is not like the first frame",
                                    "4:", "16:refused, on one of the 8 files of its batch", "24:"));
}

TEST_F(Batches, StopAtTheFileThatIsAtFault) {
  std::filesystem::remove(at("30.jpg"));
  EXPECT_THAT([&] { play(); }, refused_naming("30.jpg"));
  EXPECT_EQ(levels_, counting(30));
  std::filesystem::resize_file(at("21.jpg"), std::filesystem::file_size(at("21.jpg")) - 9);
  EXPECT_THAT([&] { play(); }, refused_naming("21.jpg"));
  EXPECT_EQ(levels_, counting(21));
  store(8, cv::Mat(16, 16, CV_8UC3, cv::Scalar::all(8)));
  EXPECT_THAT([&] { play(); }, refused_naming("8.jpg", "16x16", "48x32"));
  EXPECT_EQ(levels_, counting(8));
}

}  // namespace
}  // namespace kcf::io
