#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/workspace.hpp"
#include "kcf/fft.hpp"

namespace kcf {

/// The working memory of a batch of jobs whose stages have `Fft`s between them, in any memory.
class FftWorkspace {
 public:
  using MakeFft = std::function<std::unique_ptr<Fft>()>;

  /// Prepares the transforms for up to `most` jobs at a time, and has room for one.
  FftWorkspace(const Recipe& recipe, int most, Memory memory, const MakeFft& make_fft);

  /// The memory that one job of capacity takes.
  static std::size_t bytes_per_job(const Recipe& recipe);

  /// Makes room for that many jobs at a time. If it throws, the room that there was remains.
  void reserve(int jobs);
  int capacity() const { return buffers_.back().capacity; }

  /// Starts an operation on jobs that the stages can read and write.
  void begin(Operation operation, Job* jobs, int count);
  void begin(Phase phase);
  void transform(Transform transform);

  const Recipe& recipe() const { return recipe_; }
  const Batch& batch() const { return batch_; }

 private:
  struct Buffers {
    Buffers(const Recipe& recipe, int jobs, Memory memory);

    int capacity;
    Matrix<float> progress;
    Matrix<float> scratch;
    Matrix<float> features;
    Matrix<Complex> spectra;
    Matrix<float> planes;
    Matrix<Complex> plane_spectra;
  };

  Recipe recipe_;
  Memory memory_;
  /// The last are in use. Freeing the others would wait for everything on the GPU.
  std::vector<Buffers> buffers_;
  std::unique_ptr<Fft> feature_fft_;
  std::unique_ptr<Fft> plane_fft_;
  Batch batch_{};
};

}  // namespace kcf
