#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "engine/job.hpp"
#include "engine/network_schedule.hpp"
#include "kcf/options.hpp"

namespace kcf {

namespace network {
struct Model;
}

/// A part of one of the engine's frames, resampled to the pixels of `grid`.
struct Patch {
  int frame;
  Placement place;
  Grid grid;
};

/// The whole of a frame of that size.
inline Patch whole_frame(int frame, Vec2 size, Grid grid) {
  const Vec2 step = size / (grid.extent() * kCell);
  return {frame, {size * 0.5F, {step.x, 0}, {0, step.y}}, grid};
}

struct SampleJob {
  Patch patch;
  Pixel* pixels = nullptr;  ///< In host memory.
};

/// A model and its copy in host memory: `model_floats(recipe)` values, the same on every back end.
struct ModelCopy {
  float* model;
  float* values;
};

/// Runs operations on lists of models, on one kind of processor. It keeps the models, and nothing
/// else of a target. Its callers have checked the arguments.
///
/// Operations take effect in the order of the calls. They may only be queued, so the lists with
/// outputs and the frames' pixels must stay in place until `wait` returns. If a call
/// throws, nothing is left in the queue.
class Engine {
 public:
  struct ModelReturn {
    Engine* engine = nullptr;
    void operator()(float* model) const noexcept {
      const std::scoped_lock lock(engine->returning_);
      engine->release_model(model);
    }
  };

  /// Owns the memory of a model. It must not outlive its engine. Several threads may free models
  /// at once.
  using OwnedModel = std::unique_ptr<float, ModelReturn>;

  explicit Engine(const Recipe& recipe) : recipe_(recipe) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  const Recipe& recipe() const { return recipe_; }

  /// What `describe_backend` returns.
  virtual std::string describe() const = 0;

  /// The GPU that it runs on, if any.
  virtual std::optional<int> gpu() const { return std::nullopt; }

  /// @throws InvalidArgument if `frame` is in memory that this engine cannot read.
  virtual void check(const Frame& frame) const = 0;

  /// Makes room for lists of up to `jobs` jobs, and for so many more models.
  virtual void reserve(std::size_t jobs, std::size_t new_models) = 0;

  /// Memory for one of those models, which `start` or `write` fills.
  OwnedModel make_model() { return {acquire_model(), ModelReturn{this}}; }

  /// Sets the frames that later operations read, once the work now queued on `after` is done.
  virtual void use_frames(std::span<const Frame> frames, Stream after) = 0;

  /// Learns a new model from each job's box.
  void start(JobList jobs) { run(Operation::start, jobs); }

  /// Finds each target near its state, moves the state there and learns from what it found.
  /// A recipe's network runs on its schedule, on change, and on the filter's or the caller's doubt.
  void track(JobList jobs) {
    spread_network_passes(recipe_, jobs);
    run(Operation::track, jobs);
  }

  /// Gives the position and the height of the peak near each job's state, and changes nothing else.
  /// It asks the filter alone.
  void probe(JobList jobs) { run(Operation::probe, jobs); }

  /// Copy models out of the engine, and into it. `write` has taken the values when it returns.
  virtual void read(std::span<const ModelCopy> copies) = 0;
  virtual void write(std::span<const ModelCopy> copies) = 0;

  /// Overwrites one model with another.
  virtual void copy_model(const float* from, float* to) = 0;

  /// Host memory that `sample` fills without a further copy. It lasts as long as the engine.
  virtual Pixel* make_canvas(std::size_t pixels) = 0;

  /// Copies patches out of the frames, as the filters see them.
  virtual void sample(std::span<const SampleJob> jobs) = 0;

  /// Returns once every output is written and the frames are read no more.
  virtual void wait() {}

  /// Returns once the patches of `sample` are written. What was queued after them goes on.
  virtual void wait_for_samples() {}

  /// Makes the later work on `stream` come after all that is queued.
  virtual void precede(Stream /*stream*/) {}

  /// Stands in for `wait` where no output is needed yet. It waits only if the caller's pixels are
  /// still to be read.
  virtual void release_frames() {}

 private:
  virtual void run(Operation operation, JobList jobs) = 0;
  virtual float* acquire_model() = 0;
  virtual void release_model(float* model) noexcept = 0;

  Recipe recipe_;
  std::mutex returning_;
};

/// @throws InvalidArgument for wrong options, and Unavailable if their back end cannot run.
std::unique_ptr<Engine> make_engine(const Options& options);

/// The same with another recipe than that of the options.
std::unique_ptr<Engine> make_engine(const Options& options, Recipe recipe);

/// The type of `sample_on_cpu`, which libkcf does not export.
using SampleOnHost = void(const ImageView&, const Placement&, Grid, Pixel*);

/// In the CUDA module. The caller owns the engine. `weights` is null unless the recipe has a
/// network.
extern "C" KCF_API Engine* kcf_cuda_new_engine(const Options& options, const Recipe& recipe,
                                               const network::Model* weights,
                                               SampleOnHost* sample_on_host);

}  // namespace kcf
