#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "tracking/cpu/stages.hpp"
#include "tracking/engine.hpp"
#include "tracking/fft_runner.hpp"

namespace kcf {
namespace {

/// Each thread takes whole targets through the step, one at a time, so that a target's patch and
/// spectra stay in that core's cache.
class CpuEngine final : public Engine {
 public:
  CpuEngine(const Options& options, const Recipe& recipe)
      : recipe_(recipe),
        max_threads_(thread_count(options.threads)),
        make_fft_(options.make_fft),
        transform_("the caller's") {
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

  bool reads_device_frames() const override { return false; }

  void reserve(std::size_t jobs) override {
    while (runners_.size() < std::min<std::size_t>(jobs, max_threads_)) {
      runners_.emplace_back(recipe_, 1, Memory::host, make_fft_, run_cpu_stage);
    }
  }

  float* acquire_model() override {
    Matrix<float> model({static_cast<int>(model_floats(recipe_))});
    float* address = model.data();
    models_.emplace(address, std::move(model));
    return address;
  }

  void release_model(float* model) noexcept override { models_.erase(model); }

  void start(const Frame& frame, const Job& job) override {
    Job started = with_image(job, frame);
    runners_.front().step(&started, 1, true);
  }

  void submit(std::span<const Frame> frames, std::span<Job> jobs, Stream /*stream*/) override {
    for (Job& job : jobs) job.image = view_of(frames[job.source]);
    run_tasks(static_cast<int>(jobs.size()), static_cast<int>(runners_.size()),
              [&](int i, int thread) { runners_[thread].step(&jobs[i], 1, false); });
  }

  void collect() override {}

  Inspection inspect(const Frame& frame, const Job& job) override {
    Job probe = with_image(job, frame);
    return runners_.front().inspect(&probe, [] {});
  }

 private:
  static Job with_image(Job job, const Frame& frame) {
    job.image = view_of(frame);
    return job;
  }

  Recipe recipe_;
  int max_threads_;
  FftRunner::MakeFft make_fft_;
  const char* transform_;
  std::vector<FftRunner> runners_;
  std::unordered_map<float*, Matrix<float>> models_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(const Options& options, const Recipe& recipe) {
  return std::make_unique<CpuEngine>(options, recipe);
}

}  // namespace kcf
