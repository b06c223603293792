// The C++ side of python_rows.py, which loads it into its own process to time the same frames.

#include <chrono>

#include "kcf/tracker.hpp"

/// Follows `box` through `count` packed BGR frames, and gives each update's time in `seconds`.
extern "C" KCF_API void time_updates(unsigned char* pixels, int count, int height, int width,
                                     const float* box, double* seconds) {
  const auto frame = [&](int index) {
    return cv::Mat(height, width, CV_8UC3, pixels + std::size_t{3} * width * height * index);
  };
  kcf::Options options;
  options.threads = 1;
  kcf::Tracker tracker(options);
  tracker.init(frame(0), {box[0], box[1], box[2], box[3]});
  for (int index = 1; index < count; ++index) {
    const cv::Mat image = frame(index);
    const auto start = std::chrono::steady_clock::now();
    tracker.update(image);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    seconds[index - 1] = elapsed.count();
  }
}
