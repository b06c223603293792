#include "engine/cpu/cpu_engine.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <vector>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "engine/cpu/stages.hpp"
#include "network/network.hpp"

namespace kcf {
namespace {

/// Carries out each operation before its call returns. Each thread takes whole jobs through it, one
/// at a time, so that a patch and its spectra stay in that core's cache.
class CpuEngine final : public Engine {
 public:
  CpuEngine(const Options& options, const Recipe& recipe, std::unique_ptr<network::Network> network)
      : Engine(recipe),
        max_threads_(thread_count(options.threads)),
        make_fft_(options.make_fft),
        transform_("the caller's"),
        network_(std::move(network)) {
    if (make_fft_) return;
    const Backend backend = options.backend == Backend::automatic ? Backend::cpu : options.backend;
    make_fft_ = [backend] { return make_fft(backend); };
    // Fails now, and not at the first target, if this build lacks the transform.
    make_fft_();
    transform_ = backend == Backend::cpu    ? "kcf's"
                 : backend == Backend::fftw ? "FFTW's"
                                            : "OpenCV's";
  }

  std::string describe() const override {
    return text("CPU engine (", cpu_instruction_set(), ") with ", transform_, " transform, up to ",
                max_threads_, max_threads_ == 1 ? " thread" : " threads");
  }

  void check(const Frame& frame) const override {
    require(!frame.is_on_device(),
            "the frame is in device memory, which needs the backend cuda or cufft");
  }

  void reserve(std::size_t jobs, std::size_t /*new_models*/) override {
    images_.reserve(std::bit_ceil(jobs));  // No list has more frames than jobs.
    while (workspaces_.size() < std::min<std::size_t>(jobs, max_threads_)) {
      workspaces_.emplace_back(recipe(), 1, Memory::host, make_fft_);
    }
  }

  void use_frames(std::span<const Frame> frames, Stream /*after*/) override {
    images_.resize(frames.size());
    std::ranges::transform(frames, images_.begin(), view_of);
  }

  void read(std::span<const ModelCopy> copies) override {
    for (const auto& [model, values] : copies) std::copy_n(model, model_floats(recipe()), values);
  }

  void write(std::span<const ModelCopy> copies) override {
    for (const auto& [model, values] : copies) std::copy_n(values, model_floats(recipe()), model);
  }

  void copy_model(const float* from, float* to) override {
    std::copy_n(from, model_floats(recipe()), to);
  }

  Pixel* make_canvas(std::size_t pixels) override { return canvases_.emplace_back(pixels).data(); }

  void sample(std::span<const SampleJob> jobs) override {
    run_tasks(static_cast<int>(jobs.size()), threads(), [&](int i) {
      const auto& [patch, pixels] = jobs[i];
      sample_on_cpu(images_[patch.frame], patch.place, patch.grid, pixels);
    });
  }

 private:
  /// No more than its longest list has had jobs.
  int threads() const { return std::max(static_cast<int>(workspaces_.size()), 1); }

  void run(Operation operation, JobList jobs) override {
    run_tasks(static_cast<int>(jobs.size()), threads(), [&](int i, int thread) {
      jobs[i]->image = images_[jobs[i]->frame];
      run_on_cpu(operation, *jobs[i], workspaces_[thread], {}, network_.get());
    });
  }

  float* acquire_model() override {
    Matrix<float> model({static_cast<int>(model_floats(recipe()))});
    float* address = model.data();
    models_.emplace(address, std::move(model));
    return address;
  }

  void release_model(float* model) noexcept override { models_.erase(model); }

  int max_threads_;
  FftWorkspace::MakeFft make_fft_;
  const char* transform_;
  std::unique_ptr<network::Network> network_;
  std::vector<FftWorkspace> workspaces_;  ///< One for each thread.
  std::unordered_map<float*, Matrix<float>> models_;
  std::vector<ImageView> images_;
  std::vector<std::vector<Pixel>> canvases_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const Options& options, const Recipe& recipe,
                                        const std::shared_ptr<const network::Model>& weights) {
  return std::make_unique<CpuEngine>(options, recipe,
                                     weights ? network::make_cpu_network(weights) : nullptr);
}

}  // namespace kcf
