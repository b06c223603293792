#include "vision/checks.hpp"

#include <algorithm>
#include <climits>
#include <opencv2/core/check.hpp>

#include "core/text.hpp"
#include "kcf/frame.hpp"

namespace kcf {

void require_view(const View& view, const char* name, std::initializer_list<int> types, bool on_gpu,
                  int planes) {
  if (std::find(types.begin(), types.end(), view.type()) == types.end()) {
    std::string accepted;
    for (const int type : types)
      accepted += (accepted.empty() ? "" : " or ") + cv::typeToString(type);
    throw InvalidArgument(
        text(name, " must be ", accepted, ", got ", cv::typeToString(view.type())));
  }
  require(view.planes() == planes, name, " must have ", planes, planes == 1 ? " plane" : " planes",
          ", got ", view.planes());
  require(on_gpu || !view.is_on_device(), name,
          " is in device memory, which needs the back end cuda");
}

void require_size(const View& view, const char* name, cv::Size size) {
  require(view.size() == size, name, " must be ", size.width, "x", size.height,
          " (width x height), got ", view.size().width, "x", view.size().height);
}

void require_image_size(const View& view, const char* name) {
  const cv::Size size = view.size();
  require(!view.empty(), name, " is empty");
  require(std::max(size.width, size.height) <= Frame::kMaxSide, "the sides of ", name,
          " must be at most ", Frame::kMaxSide, ", got ", size.width, "x", size.height);
}

void require_same_memory(const View& input, const View& output) {
  require(input.is_on_device() == output.is_on_device(),
          "the input and the output must both be in host memory or both in device memory");
}

void require_summable(cv::Size size, const char* name) {
  constexpr int kMaxArea = INT_MAX / 255;
  require(std::int64_t{size.width} * size.height <= kMaxArea, "the sums of ", size.width, "x",
          size.height, " ", name, " could overflow 32 bits; the most is ", kMaxArea);
}

void require_within(double value, const char* name, double low, double high) {
  require(value >= low && value <= high, name, " must be in [", low, ", ", high, "], got ", value);
}

}  // namespace kcf
