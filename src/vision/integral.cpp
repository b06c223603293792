#include "kcf/integral.hpp"

#include <algorithm>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "core/cuda_module.hpp"
#include "core/text.hpp"
#include "vision/checks.hpp"
#include "vision/engines.hpp"

namespace kcf {
namespace {

using Four = float __attribute__((vector_size(16)));

Four load(const float* from) {
  Four values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

void store(Four values, float* to) { std::memcpy(to, &values, sizeof values); }

Four running_sums(Four values) {
  values += __builtin_shufflevector(Four{}, values, 0, 4, 5, 6);
  return values + __builtin_shufflevector(Four{}, values, 0, 1, 4, 5);
}

Four last_of(Four values) { return __builtin_shufflevector(values, values, 3, 3, 3, 3); }

// OpenCV adds floats one after another, and so waits for each sum. Here eight share one wait.
void integrate_floats(const cv::Mat1f& image, cv::Mat1f sums) {
  std::fill_n(sums[0], sums.cols, 0.0F);
  for (int y = 0; y < image.rows; ++y) {
    sums(y + 1, 0) = 0;
    const float* values = image[y];
    const float* above = sums[y] + 1;
    float* row = sums[y + 1] + 1;
    Four before{};
    int x = 0;
    for (; x + 8 <= image.cols; x += 8) {
      const Four low = running_sums(load(values + x));
      const Four high = running_sums(load(values + x + 4)) + last_of(low);
      store(low + before + load(above + x), row + x);
      store(high + before + load(above + x + 4), row + x + 4);
      before += last_of(high);
    }
    for (float sum = before[0]; x < image.cols; ++x) row[x] = (sum += values[x]) + above[x];
  }
}

}  // namespace

void integral(const View& image, const View& sums, Stream stream) {
  const bool on_gpu = image.is_on_device();
  require_image_size(image, "image");
  require(!sums.empty(), "sums is empty; allocate it as ", image.size().width + 1, "x",
          image.size().height + 1, " (width x height)");
  require_same_memory(image, sums);
  require_view(image, "image", {CV_8UC1, CV_32FC1}, on_gpu, image.planes());
  if (image.type() == CV_8UC1) {
    require_view(sums, "sums", {CV_32SC1, CV_32FC1}, on_gpu, image.planes());
  } else {
    require_view(sums, "sums of floats", {CV_32FC1}, on_gpu, image.planes());
  }
  require_size(sums, "sums", image.size() + cv::Size(1, 1));
  if (sums.type() == CV_32SC1) require_summable(image.size(), "pixels");

  if (on_gpu) return KCF_CUDA(kcf_cuda_integral)(image, sums, stream);
  for (int plane = 0; plane < image.planes(); ++plane) {
    if (image.type() == CV_32FC1) {
      integrate_floats(image.mat(plane), sums.mat(plane));
    } else {
      cv::integral(image.mat(plane), sums.mat(plane), sums.type());
    }
  }
}

}  // namespace kcf
