#include "kcf/integral.hpp"

#include <opencv2/imgproc.hpp>

#include "core/cuda_module.hpp"
#include "core/text.hpp"
#include "vision/checks.hpp"
#include "vision/engines.hpp"

namespace kcf {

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
    cv::integral(image.mat(plane), sums.mat(plane), sums.type());
  }
}

}  // namespace kcf
