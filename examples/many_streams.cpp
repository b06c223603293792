// Follows targets in 32 NV12 camera streams with one call a step, on the GPU if one works. While a
// step is under way the next frames are made, as a decoder would make them.

#include <array>
#include <cstdio>
#include <kcf/kcf.hpp>
#include <opencv2/core.hpp>
#include <vector>

namespace {

constexpr int kCameras = 32;
constexpr int kTargetsPerCamera = 4;
constexpr int kSteps = 10;

/// Stands in for a decoder: a still of random blocks, which pans by 2 pixels a frame. It has two
/// buffers, because a frame must stay unchanged until its step is collected.
class Camera {
 public:
  explicit Camera(int number) : size_(640 + 16 * number, 360) {
    cv::Mat blocks(size_.height * 3 / 2 / 4, (size_.width + 2 * kSteps) / 4 + 1, CV_8UC1);
    cv::RNG(number + 1).fill(blocks, cv::RNG::UNIFORM, 16, 235);
    world_.create(blocks.size() * 4, CV_8UC1);
    world_.forEach<uchar>(
        [&](uchar& v, const int* at) { v = blocks.at<uchar>(at[0] / 4, at[1] / 4); });
  }

  kcf::Frame decode(int step) {
    cv::Mat& planes = buffers_[step % 2];
    world_.colRange(2 * step, 2 * step + size_.width).copyTo(planes);
    // A hardware decoder's frame would be kcf::Frame::on_device(pointer, ..., its stream).
    return kcf::Frame::on_host(planes.data, size_, planes.step, kcf::PixelFormat::nv12);
  }

 private:
  cv::Size size_;
  cv::Mat world_;
  std::array<cv::Mat, 2> buffers_;
};

std::vector<kcf::Frame> decode_all(std::vector<Camera>& cameras, int step) {
  std::vector<kcf::Frame> frames;
  frames.reserve(cameras.size());
  for (Camera& camera : cameras) frames.push_back(camera.decode(step));
  return frames;
}

cv::Rect2f true_box(kcf::TargetId id, int step) {
  return cv::Rect(100 + 120 * static_cast<int>(id % kTargetsPerCamera) - 2 * step, 150, 48, 64);
}

}  // namespace

int main() try {
  kcf::Options options;
  options.backend = kcf::Backend::automatic;
  kcf::MultiTracker tracker(options);

  std::vector<Camera> cameras;
  cameras.reserve(kCameras);
  for (int number = 0; number < kCameras; ++number) cameras.emplace_back(number);
  std::vector<kcf::Frame> frames = decode_all(cameras, 0);
  for (int id = 0; id < kCameras * kTargetsPerCamera; ++id) {
    const int source = id / kTargetsPerCamera;
    tracker.add(frames[source], true_box(id, 0), source);
  }

  int missed = 0;
  frames = decode_all(cameras, 1);
  for (int step = 1; step < kSteps; ++step) {
    tracker.submit(frames);
    frames = decode_all(cameras, step + 1);
    for (const kcf::Result& result : tracker.collect()) {
      if (cv::norm(result.box.tl() - true_box(result.id, step).tl()) > 3) ++missed;
    }
  }
  std::printf("%zu targets in %d streams, %d misses\n%s\n", tracker.size(), kCameras, missed,
              kcf::describe_backend(options).c_str());
  return missed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
