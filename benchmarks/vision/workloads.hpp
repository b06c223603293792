#pragma once

#include <cstdlib>
#include <filesystem>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "files/file.hpp"
#include "kcf/matcher.hpp"
#include "kcf/soft_cascade.hpp"
#include "media/images/image.hpp"

// What the CPU's and the GPU's benchmarks both run. Real images come from KCF_DATA.

namespace kcf::workloads {

inline std::filesystem::path data_folder() {
  const char* root = std::getenv("KCF_DATA");
  return root != nullptr ? root : "../shared/data";
}

inline cv::Mat noise(cv::Size size, int type) {
  cv::Mat values(size, type);
  cv::randu(values, 0, 256);
  return values;
}

inline cv::Mat full_hd() { return noise({1920, 1080}, CV_8UC1); }

inline CascadeModel pedestrian_model() {
  return CascadeModel::load(data_folder() / "pedestrians/inria_caltech-17.01.2013.xml");
}

/// 640x480, made of six street scenes. Their dozen people keep many windows alive.
inline cv::Mat street() {
  cv::Mat image(480, 640, CV_8UC3);
  const std::filesystem::path folder = data_folder() / "pedestrians";
  int tile = 0;
  for (const std::string& name : io::list_folder(folder)) {
    if (!name.starts_with("Penn") || tile == 6) continue;
    const cv::Mat part = image(cv::Range(tile / 3 * 240, tile / 3 * 240 + 240),
                               cv::Range(tile % 3 * 640 / 3, (tile % 3 + 1) * 640 / 3));
    cv::resize(io::read_image(folder / name), part, part.size());
    ++tile;
  }
  return image;
}

/// Frame 10 or 11 of Middlebury's Urban2: 640x480, in grey.
inline cv::Mat urban(int frame) {
  const std::string name = "frame" + std::to_string(frame) + ".png";
  return io::converted(io::read_image(data_folder() / "flow/Urban2" / name), CV_8UC1);
}

/// 10,000 random descriptors, of 256 bits or 128 floats.
inline cv::Mat descriptors(Norm norm) {
  return norm == Norm::hamming ? noise({32, 10'000}, CV_8UC1) : noise({128, 10'000}, CV_32FC1);
}

}  // namespace kcf::workloads
