#pragma once

#include <algorithm>
#include <list>
#include <vector>

#include "core/cuda_module.hpp"
#include "kcf/matrix.hpp"
#include "network/network.hpp"
#include "support/device_image.hpp"

namespace kcf::test {

/// A network with the memory for its jobs, on either processor.
class NetworkRunner {
 public:
  NetworkRunner(const std::filesystem::path& folder, bool on_gpu)
      : on_gpu_(on_gpu), model_(network::load_model(folder)) {
    network_ = on_gpu ? std::unique_ptr<network::Network>(
                            cuda_module().function<decltype(network::kcf_cuda_make_network)>(
                                "kcf_cuda_make_network")(*model_))
                      : network::make_cpu_network(model_);
  }

  network::Network& network() { return *network_; }
  network::Constants constants(int search_grid = network::kSearchGrid) const {
    return network::constants_of(model_->version, search_grid);
  }

  /// A view of a copy of `image`. For NV12, the image holds both planes.
  ImageView place(const cv::Mat& image, PixelFormat format = PixelFormat::bgr8) {
    if (on_gpu_) return view_of(device_images_.emplace_back(image).frame(format));
    const cv::Mat& copy = host_images_.emplace_back(image.clone());
    const int rows = format == PixelFormat::nv12 ? image.rows / 3 * 2 : image.rows;
    return view_of(Frame::on_host(copy.data, {copy.cols, rows}, copy.step, format));
  }

  /// A copy of `values` that the network can read and write.
  template <typename T>
  T* place(const std::vector<T>& values) {
    Matrix<float> staged(Shape{static_cast<int>(values.size() * sizeof(T) / sizeof(float))});
    std::copy(values.begin(), values.end(), reinterpret_cast<T*>(staged.data()));
    auto& copy = arrays_.emplace_back(staged.shape(), on_gpu_ ? Memory::device : Memory::host);
    copy.copy_from(staged);
    return reinterpret_cast<T*>(address(copy));
  }

  /// What an array from `place` holds once the default stream has finished.
  template <typename T>
  std::vector<T> read(const T* array, int count) {
    const auto found = std::find_if(arrays_.begin(), arrays_.end(), [&](Matrix<float>& candidate) {
      return static_cast<const void*>(address(candidate)) == array;
    });
    Matrix<float> staged(found->shape());
    staged.copy_from(*found);
    const auto* values = reinterpret_cast<const T*>(staged.data());
    return {values, values + count};
  }

  network::Job job(const ImageView& image, Vec2 centre, Vec2 size) {
    return {image, centre, size, place(std::vector<float>(constants().template_floats()))};
  }

  std::vector<float> features(const network::Job& job) {
    return read(job.features, constants().template_floats());
  }

  void embed(const std::vector<network::Job>& jobs) {
    network_->embed({place(jobs), static_cast<int>(jobs.size())}, nullptr);
  }

  std::vector<network::Output> search(const std::vector<network::Job>& jobs,
                                      const int* count = nullptr) {
    const auto size = static_cast<int>(jobs.size());
    network::Output* outputs = place(std::vector<network::Output>(size));
    network_->search({place(jobs), size, count}, outputs, nullptr);
    return read(outputs, size);
  }

 private:
  float* address(Matrix<float>& array) const {
    return on_gpu_ ? array.device_data() : array.data();
  }

  bool on_gpu_;
  std::shared_ptr<const network::Model> model_;
  std::unique_ptr<network::Network> network_;
  std::list<cv::Mat> host_images_;
  std::list<DeviceImage> device_images_;
  std::list<Matrix<float>> arrays_;
};

}  // namespace kcf::test
