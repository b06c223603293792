#pragma once

#include <functional>
#include <memory>

#include "kcf/fft.hpp"
#include "kcf/tracker.hpp"
#include "tracking/pipeline.hpp"
#include "tracking/workspace.hpp"

namespace kcf {

/// Carries out the pipeline with `Fft`s between the stages, on matrices in any memory.
class FftRunner {
 public:
  using MakeFft = std::function<std::unique_ptr<Fft>()>;
  using RunStage = std::function<void(Stage, const Recipe&, const Batch&)>;

  /// Has room for `capacity` targets at a time.
  FftRunner(const Recipe& recipe, int capacity, Memory memory, const MakeFft& make_fft,
            RunStage run_stage);

  /// The memory that one target of capacity takes.
  static std::size_t bytes_per_target(const Recipe& recipe);

  int capacity() const { return capacity_; }

  /// Takes jobs through a step. They must be where the stages can read and write them.
  void step(Job* jobs, int count, bool first);

  /// Searches for one job's target, and copies out what was seen once `wait` has returned.
  Inspection inspect(Job* job, const std::function<void()>& wait);

  // What pipeline.hpp asks of a runner.
  void run(Stage stage) { run_stage_(stage, recipe_, batch_); }
  void use_patches(int stride, int teams);
  void forward_features() { feature_fft_->forward(features_, spectra_); }
  void inverse_features() { feature_fft_->inverse(spectra_, features_); }
  void forward_plane() { plane_fft_->forward(planes_, plane_spectra_); }
  void inverse_plane() { plane_fft_->inverse(plane_spectra_, planes_); }
  void publish() {}

  const Batch& batch() const { return batch_; }

 private:
  Recipe recipe_;
  int capacity_;
  RunStage run_stage_;
  Matrix<float> progress_;
  Matrix<float> scratch_;
  Matrix<float> features_;
  Matrix<Complex> spectra_;
  Matrix<float> planes_;
  Matrix<Complex> plane_spectra_;
  std::unique_ptr<Fft> feature_fft_;
  std::unique_ptr<Fft> plane_fft_;
  Batch batch_;
};

}  // namespace kcf
