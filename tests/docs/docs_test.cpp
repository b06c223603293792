// The C++ examples of the README and the docs, each as the body of a test. The fixture holds the
// names that they leave to the reader.

#include <gtest/gtest.h>

#include <filesystem>
#include <kcf/kcf.hpp>

#include "support/environment.hpp"
#include "support/scene.hpp"

/// Found before a test leaves the folder to which KCF_DATA may be relative.
const std::filesystem::path kDetector =
    std::filesystem::current_path() / kcf::test::data_path("models/yolox-nano/yolox_nano.onnx");

/// Puts a real detector under the name that the examples use, or says why that cannot be done.
std::string link_detector() {
  try {
    if (!std::filesystem::is_regular_file(kDetector)) return "KCF_DATA does not hold YOLOX-nano";
    std::filesystem::remove("yolo11n.onnx");
    std::filesystem::create_symlink(kDetector, "yolo11n.onnx");
    const kcf::Detector loaded(kDetector);
    return "";
  } catch (const kcf::Unavailable& error) {
    return error.what();
  }
}

#define KCF_NEEDS_DETECTOR() \
  if (const std::string obstacle = link_detector(); !obstacle.empty()) GTEST_SKIP() << obstacle

/// A target that moves by (3, 2) pixels a frame.
class Video {
 public:
  cv::Rect2f box(int frame) const { return scene_.box() + cv::Point2f(3, 2) * frame; }
  cv::Mat frame(int frame) const { return scene_.frame(box(frame)); }

  /// The box in the latest frame that was read; before that, in the second frame.
  cv::Rect2f truth() const { return box(std::max(read_, 1)); }

  bool read(cv::Mat& next) {
    if (read_ == 12) return false;
    next = frame(++read_);
    return true;
  }

 private:
  kcf::test::Scene scene_;
  int read_ = 0;
};

class MyFft : public kcf::Fft {
  using Real = kcf::Matrix<float>;
  using Spectrum = kcf::Matrix<kcf::Complex>;

  void init(int width, int height, int channels, int batch) override {
    fft_->init(width, height, channels, batch);
  }
  void set_window(const Real& window) override { fft_->set_window(window); }
  void forward(const Real& in, Spectrum& out) override { fft_->forward(in, out); }
  void forward_window(const Real& in, Spectrum& out) override { fft_->forward_window(in, out); }
  void inverse(Spectrum& in, Real& out) override { fft_->inverse(in, out); }

  std::unique_ptr<kcf::Fft> fft_ = kcf::make_fft(kcf::Backend::opencv);
};

class Docs : public testing::Test {
 protected:
  Docs() {
    // Examples that run side by side write files of the same names.
    const std::filesystem::path folder =
        std::filesystem::path(KCF_DOCS_FILES) /
        testing::UnitTest::GetInstance()->current_test_info()->name();
    std::filesystem::create_directories(folder);
    std::filesystem::current_path(folder);
    std::filesystem::copy_file("../pedestrians.xml", "pedestrians.xml",
                               std::filesystem::copy_options::overwrite_existing);
    cv::cvtColor(frame, grey, cv::COLOR_BGR2GRAY);
    image(bright_square_).setTo(cv::Scalar::all(255));
    cv::randu(query, 0, 256);
    cv::flip(query, train, 0);
    kcf::VideoWriter clip("clip.mp4");
    for (int i = 0; i < 5; ++i) clip.write(kcf::Picture(video.frame(i)));
  }

  void expect_results(bool expected) { results_due_ = expected; }
  void TearDown() override { EXPECT_FALSE(results_due_) << "the example never called use"; }

  // An example hands its results to `use`, which compares them with the truth.
  void use(kcf::TargetId id, const cv::Rect2f& found) {
    EXPECT_EQ(id, 0);
    use(found, 1);
  }
  void use(const cv::Rect2f& found, float confidence) {
    check(kcf::overlap(found, video.truth()) > 0.7F && confidence > 0.5F);
  }
  void use(const kcf::Detection& found) {
    check(bright_square_.contains(kcf::centre_of(found.box)));
  }
  void use(const cv::DMatch& match) { check(match.trainIdx == query.rows - 1 - match.queryIdx); }
  void use(const cv::Vec2f& move) { check(cv::norm(move - cv::Vec2f(3, 2)) < 0.5); }
  void use(int sum) { check(sum == cv::sum(grey)[0]); }

  std::vector<kcf::mot::Detection> detect_objects(const cv::Mat& /*frame*/) const {
    return {{video.truth(), 0.9F, 2}};
  }
  void decode_next_frames() {}

  kcf::Options options;
  Video video;
  cv::Mat frame = video.frame(0);
  cv::Mat next_frame = video.frame(1);
  cv::Rect2f box = video.box(0);
  cv::Rect2f detected_box = video.box(1);
  float x = box.x, y = box.y, w = box.width, h = box.height;

  int camera = 1;
  std::vector<kcf::Frame> frames{frame, frame};
  std::vector<kcf::Frame> next_frames{next_frame, next_frame};
  kcf::Stream stream = nullptr;

  cv::Mat grey;
  cv::Mat image = cv::Mat::zeros(64, 96, CV_8UC3);
  cv::Mat query = cv::Mat(20, 32, CV_8UC1);
  cv::Mat train;

 private:
  void check(bool right) {
    EXPECT_TRUE(right) << "the example gave a wrong result";
    results_due_ = false;
  }

  const cv::Rect2f bright_square_{40, 24, 16, 16};
  bool results_due_ = false;
};

// An example may declare a name that the fixture has too.
#pragma GCC diagnostic ignored "-Wshadow"
#include "snippets.inc"
