// Follows a target with an installed kcf, and fails if it is not found or a module does not load.

#include <iostream>
#include <kcf/kcf.hpp>
#include <opencv2/core.hpp>
#include <string_view>

static_assert(__cplusplus == 201703L, "the public headers must compile as C++17");

namespace {

bool cuda_module_is_found() {
  try {
    kcf::make_fft(kcf::Backend::cufft);
  } catch (const kcf::Unavailable& error) {
    std::cout << error.what() << "\n";
    return std::string_view(error.what()).find("cannot load") == std::string_view::npos;
  }
  return true;
}

}  // namespace

int main() {
  cv::Mat texture(260, 340, CV_8UC3);
  cv::randu(texture, 0, 256);
  kcf::Tracker tracker;
  tracker.init(texture(cv::Rect(4, 4, 320, 240)), cv::Rect2f(140, 100, 40, 40));
  const cv::Rect2f box = tracker.update(texture(cv::Rect(0, 0, 320, 240))).box;
  std::cout << "kcf " << kcf::version() << " found " << box << "\n";
  return cv::norm(box.tl() - cv::Point2f(144, 104)) < 1.5 && cuda_module_is_found() ? 0 : 1;
}
