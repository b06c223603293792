#include <optional>

#include "core/text.hpp"
#include "cuda/engine/frame_feeder.hpp"
#include "cuda/engine/kernels.hpp"
#include "cuda/engine/model_pool.hpp"
#include "engine/engine.hpp"

namespace kcf {
namespace gpu {
namespace {

/// All work runs on the engine's own stream, which events tie to the caller's.
class CudaEngine final : public Engine {
 public:
  /// The GPU of the options must be the current one.
  CudaEngine(const Options& options, const Recipe& recipe, const network::Model* weights,
             const cudaDeviceProp& gpu, SampleOnHost* sample_on_host)
      : Engine(recipe),
        device_(options.device),
        context_(context_on(device_)),
        queue_(options.threads),
        sampler_(sample_on_host, options.threads),
        feeder_(recipe, options.threads, queue_, sampler_),
        route_(options.backend == Backend::cufft
                   ? nullptr
                   : make_fused_route(recipe, weights, gpu, queue_.stream())),
        memory_(!route_ && options.mapped_memory.value_or(gpu.integrated != 0) ? Memory::mapped
                                                                               : Memory::device),
        models_(model_floats(recipe), memory_) {
    if (!route_) route_ = make_cufft_route(recipe, weights, memory_, queue_.stream());
    if (route_->takes_sampled_windows()) feeder_.sample_large_windows();
    description_ = text("CUDA engine on ", gpu.name, " (device ", device_, "), ",
                        route_->describe(), memory_ == Memory::mapped ? " in mapped memory" : "");
    queue_.reserve(kFirstQueueBytes);
    load_sampling();
    load_levels();
  }

  ~CudaEngine() override {
    try {
      closing_.emplace(context_);
    } catch (const Error&) {
      return;  // The driver has shut down, and taken all with it.
    }
    queue_.abandon();
  }

  std::string describe() const override { return description_; }

  /// Decoded pictures live in the primary context, so another gets them by way of the host.
  std::optional<int> gpu() const override {
    return context_.is_primary ? std::optional(device_) : std::nullopt;
  }

  void check(const Frame& frame) const override {
    if (!frame.is_on_device()) return;
    const DeviceScope scope(context_);
    FrameFeeder::require_reachable(frame);
  }

  void reserve(std::size_t jobs, std::size_t new_models) override {
    guarded([&] {
      queue_.reserve(jobs * sizeof(Slot));
      route_->reserve(jobs);
      models_.reserve(new_models);
    });
  }

  void use_frames(std::span<const Frame> frames, Stream after) override {
    guarded([&] { feeder_.use(frames, after); });
  }

  void read(std::span<const ModelCopy> copies) override {
    guarded([&] {
      const std::size_t floats = model_floats(recipe());
      for (const auto& [model, values] : copies)
        copy(queue_.take_for(values, floats), model, floats);
    });
  }

  void write(std::span<const ModelCopy> copies) override {
    guarded([&] {
      const std::size_t floats = model_floats(recipe());
      for (const auto& [model, values] : copies) {
        float* staged = queue_.take<float>(floats);
        std::copy_n(values, floats, staged);
        copy(model, staged, floats);
      }
    });
  }

  void copy_model(const float* from, float* to) override {
    guarded([&] { copy(to, from, model_floats(recipe())); });
  }

  Pixel* make_canvas(std::size_t pixels) override {
    guarded([&] { canvases_.emplace_back(pixels, Memory::mapped); });
    return canvases_.back().data();
  }

  /// The CPU samples a frame that is not on the GPU sooner than it could be sent there.
  void sample(std::span<const SampleJob> jobs) override {
    guarded([&] {
      bands_.clear();
      for (const auto& [patch, pixels] : jobs) {
        if (feeder_.is_only_on_host(patch.frame)) {
          sampler_.add(feeder_.host_image(patch.frame), patch.place, patch.grid, pixels);
        } else {
          add_bands(patch,
                    is_on_canvas(pixels) ? pixels : queue_.take_for(pixels, patch.grid.pixels()));
        }
      }
      if (bands_.empty()) return;
      const std::span mapped(queue_.take<Band>(bands_.size()), bands_.size());
      std::ranges::copy(bands_, mapped.begin());
      launch_sampling(mapped, queue_.stream());
      queue_.note_work();
      queue_.mark();
    });
  }

  void wait() override {
    guarded([&] {
      sampler_.finish();
      queue_.wait();
    });
  }

  void wait_for_samples() override {
    guarded([&] {
      sampler_.finish();
      queue_.wait_for_mark();
    });
  }

  void precede(Stream stream) override {
    if (stream != nullptr) guarded([&] { join_(queue_.stream(), stream); });
  }

  void release_frames() override {
    guarded([&] {
      sampler_.finish();
      if (queue_.borrows()) queue_.wait();
    });
  }

 private:
  static constexpr std::size_t kFirstQueueBytes = std::size_t{4} << 20;

  /// Runs `work` on this engine's GPU. If it fails, what was queued must not outlive the caller's
  /// frames and outputs.
  template <typename Work>
  void guarded(const Work& work) {
    const DeviceScope scope(context_);
    try {
      work();
    } catch (...) {
      sampler_.clear();
      queue_.abandon();
      throw;
    }
  }

  void run(Operation operation, JobList jobs) override {
    if (jobs.empty()) return;
    guarded([&] {
      feeder_.prepare(operation, jobs);
      // The GPU runs each part of a long list while the host writes the next, twice as long.
      for (std::size_t part = route_->head_start(); !jobs.empty(); part *= 2) {
        const std::size_t count = jobs.size() > 2 * part ? part : jobs.size();
        launch(operation, jobs.first(count));
        jobs = jobs.subspan(count);
      }
    });
  }

  float* acquire_model() override { return models_.acquire(); }
  void release_model(float* model) noexcept override { models_.release(model); }

  void launch(Operation operation, JobList jobs) {
    const std::span slots(queue_.take<Slot>(jobs.size()), jobs.size());
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (i + kJobsAhead < jobs.size()) prefetch(*jobs[i + kJobsAhead]);
      slots[i] = {*jobs[i], 0};
      if (searches(operation)) map_outputs(slots[i].job);
    }
    feeder_.feed(operation, slots);
    route_->launch(operation, slots);
    queue_.note_launch(slots, searches(operation) ? jobs : JobList());
  }

  /// Points a job's optional output at mapped memory.
  void map_outputs(Job& job) {
    if (job.response_map != nullptr) {
      job.response_map =
          queue_.take_for(job.response_map, recipe().hypotheses() * recipe().grid.cells());
    }
  }

  bool is_on_canvas(const Pixel* pixels) const {
    return std::any_of(canvases_.rbegin(), canvases_.rend(), [&](const Buffer<Pixel>& canvas) {
      return !std::less()(pixels, canvas.data()) &&
             std::less()(pixels, canvas.data() + canvas.capacity());
    });
  }

  void add_bands(const Patch& patch, Pixel* pixels) {
    const ImageView image = feeder_.whole_image(patch.frame);
    const auto [width, height] = size_of(patch.grid);
    const int rows = std::max(Band::kPixels / width, 1);
    for (int row = 0; row < height; row += rows)
      bands_.push_back({image, patch.place, patch.grid, row, std::min(rows, height - row), pixels});
  }

  template <typename T>
  void copy(T* to, const T* from, std::size_t count) {
    gpu::check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, queue_.stream()),
               "copying");
    queue_.note_work();
  }

  std::optional<DeviceScope> closing_;  ///< Keeps the GPU current while the rest is destroyed.
  int device_;
  Context context_;
  Queue queue_;
  HostSampler sampler_;
  StreamJoin join_;
  FrameFeeder feeder_;
  std::unique_ptr<Route> route_;
  Memory memory_;
  ModelPool models_;
  std::vector<Buffer<Pixel>> canvases_;
  std::string description_;
  std::vector<Band> bands_;
};

}  // namespace
}  // namespace gpu

Engine* kcf_cuda_new_engine(const Options& options, const Recipe& recipe,
                            const network::Model* weights, SampleOnHost* sample_on_host) {
  gpu::require_usable(options.device);
  const gpu::DeviceScope scope(gpu::context_on(options.device));
  cudaDeviceProp properties{};
  gpu::check(cudaGetDeviceProperties(&properties, options.device), "asking about the GPU");
  return new gpu::CudaEngine(options, recipe, weights, properties, sample_on_host);
}

}  // namespace kcf
