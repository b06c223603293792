#include "network/network.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "core/module.hpp"
#include "kcf/error.hpp"
#include "network/crop.hpp"
#include "network/runtime.hpp"
#include "sampling/sampler.hpp"

#define KCF_NETWORK(name) (network_module().function<decltype(name)>(#name))

namespace kcf::network {
namespace {

const Module& network_module() {
#ifdef KCF_WITH_NETWORK
  static const Module loaded("libkcf_network.so");
  return loaded;
#else
  throw Unavailable(
      "this build of kcf cannot run a network; build it where ONNX and XNNPACK are installed");
#endif
}

/// What one thread needs to do a job.
class Worker {
 public:
  explicit Worker(const Model& model)
      : version_(model.version),
        fill_index_(constants_of(version_).fill_index()),
        runtime_(KCF_NETWORK(kcf_network_make_runtime)(model)),
        patch_(grid_for(constants_of(version_).search_side()).pixels()) {}

  void embed(const Job& job) {
    sample_on_cpu(job.image, thumbnail_placement(job.image), {kThumbnailGrid, kThumbnailGrid},
                  patch_.data());
    for (int i = 0; i < 4; ++i) job.features[fill_index_ + i] = fill_value(patch_.data(), i);
    sample_crop(job, kTemplateSide);
    runtime_->embed(job.features);
  }

  void search(const Job& job, Output& output) {
    sample_crop(job, constants_of(version_, job.search_grid).search_side());
    runtime_->search(job.features, job.search_grid, output);
  }

 private:
  void sample_crop(const Job& job, int side) {
    const Crop crop = crop_of(job, side);
    const Grid grid = grid_for(side);
    sample_on_cpu(job.image, crop.placement(grid), grid, patch_.data());

    int left = 0;
    int right = side;
    while (left < right && !crop.has_column(job.image, left)) ++left;
    while (left < right && !crop.has_column(job.image, right - 1)) --right;
    const Pixel fill = fill_pixel(job.features + fill_index_);
    float* to = runtime_->crop();
    for (int y = 0; y < side; ++y) {
      Pixel* row = &patch_[y * grid.width * kCell];
      std::fill(row, row + (crop.has_row(job.image, y) ? left : side), fill);
      std::fill(row + right, row + side, fill);
      // Writing four values and keeping three lets the compiler convert a pixel as one vector.
      for (int x = 0; x < side; ++x, to += 3) {
        for (int c = 0; c < 4; ++c) to[c] = static_cast<float>(channel_of(row[x], c));
      }
    }
  }

  Version version_;
  int fill_index_;
  std::unique_ptr<Runtime> runtime_;
  std::vector<Pixel> patch_;
};

class CpuNetwork final : public Network {
 public:
  explicit CpuNetwork(std::shared_ptr<const Model> model) : model_(std::move(model)) {
    idle_.emplace_back(*model_);
  }

  void reserve(int /*jobs*/) override {}

  void embed(const Jobs& jobs, Stream /*stream*/) override {
    for_each(jobs, [&](Worker& worker, int i) { worker.embed(jobs.list[i]); });
  }

  void search(const Jobs& jobs, Output* outputs, Stream /*stream*/) override {
    for_each(jobs, [&](Worker& worker, int i) { worker.search(jobs.list[i], outputs[i]); });
  }

 private:
  // Splicing lends a worker out and takes it back without allocating.
  template <typename Task>
  void for_each(const Jobs& jobs, const Task& task) {
    const int count = jobs.count != nullptr ? std::min(*jobs.count, jobs.size) : jobs.size;
    if (count <= 0) return;
    std::list<Worker> mine;
    if (const std::lock_guard lock(mutex_); !idle_.empty()) {
      mine.splice(mine.begin(), idle_, idle_.begin());
    }
    if (mine.empty()) mine.emplace_back(*model_);
    for (int i = 0; i < count; ++i) task(mine.front(), i);
    const std::lock_guard lock(mutex_);
    idle_.splice(idle_.begin(), mine);
  }

  std::shared_ptr<const Model> model_;
  std::mutex mutex_;
  std::list<Worker> idle_;
};

}  // namespace

std::shared_ptr<const Model> load_model(const std::filesystem::path& folder) {
  auto model = std::make_shared<Model>();
  KCF_NETWORK(kcf_network_read)(folder, *model);
  return model;
}

std::unique_ptr<Network> make_cpu_network(std::shared_ptr<const Model> model) {
  return std::make_unique<CpuNetwork>(std::move(model));
}

}  // namespace kcf::network
