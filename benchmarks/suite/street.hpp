#pragma once

#include <deque>
#include <filesystem>
#include <vector>

#include "kcf/video.hpp"
#include "pipeline/listed_detections.hpp"
#include "support/device_image.hpp"

namespace kcf::benchmark {

/// The first frames of MOT17-11-val, which are 1080p and show about nine people to a camera that
/// walks, with a real detector's boxes.
class Street {
 public:
  static constexpr int kFrames = 200;

  /// With `on_gpu` it also keeps the frames in device memory.
  Street(const std::filesystem::path& data, bool on_gpu) {
    const std::filesystem::path folder = data / "mot/MOT17-11-val";
    VideoOptions reading;
    reading.decoder = Decoder::cpu;
    Video video(folder / "video.mp4", reading);
    io::ClassNumbers classes;
    ListedDetections listed(folder / "det/det.txt", {}, {}, classes);
    for (int index = 0; index < kFrames; ++index) {
      images_.push_back(video.read().value().image().clone());
      if (on_gpu) copies_.emplace_back(images_.back());
      detections_.push_back(listed.take(index).value().boxes);
    }
  }

  const cv::Mat& image(int index) const { return images_[index]; }

  Frame frame(int index, Memory memory) const {
    return memory == Memory::device ? copies_[index].frame(PixelFormat::bgr8) : images_[index];
  }

  const std::vector<mot::Detection>& detections(int index) const { return detections_[index]; }

  /// One of a frame's detected boxes. Numbers past the last go round again, a pixel to the right.
  cv::Rect2f person(int index, int number) const {
    const std::vector<mot::Detection>& found = detections_[index];
    const auto [round, place] = std::div(number, static_cast<int>(found.size()));
    return found[place].box + cv::Point2f(static_cast<float>(round), 0);
  }

 private:
  std::vector<cv::Mat> images_;
  std::deque<test::DeviceImage> copies_;
  std::vector<std::vector<mot::Detection>> detections_;
};

}  // namespace kcf::benchmark
