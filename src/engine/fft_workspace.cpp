#include "engine/fft_workspace.hpp"

#include "core/shape.hpp"
#include "core/text.hpp"

namespace kcf {
namespace {

int scratch_floats(const Recipe& recipe) {
  Carver block(nullptr);
  carve_scratch(recipe, block);
  return static_cast<int>(block.used());
}

Shape patch_shape(const Recipe& recipe, int channels, int jobs) {
  return {recipe.grid.width, recipe.grid.height, channels, jobs * recipe.hypotheses()};
}

std::unique_ptr<Fft> prepare_fft(const FftWorkspace::MakeFft& make_fft, const Shape& shape) {
  std::unique_ptr<Fft> fft = make_fft();
  require(fft != nullptr, "make_fft returned no transform");
  fft->init(shape.width, shape.height, shape.channels, shape.batch);
  return fft;
}

/// The matrix's elements as the stages see them.
template <typename T>
float* floats_of(Matrix<T>& matrix) {
  return reinterpret_cast<float*>(matrix.memory() == Memory::host ? matrix.data()
                                                                  : matrix.device_data());
}

}  // namespace

FftWorkspace::Buffers::Buffers(const Recipe& recipe, int jobs, Memory memory)
    : capacity(jobs),
      progress({sizeof(Progress) / sizeof(float), 1, 1, jobs}, memory),
      scratch({scratch_floats(recipe), 1, 1, jobs * recipe.hypotheses()}, memory),
      features(patch_shape(recipe, recipe.channels(), jobs), memory),
      spectra(spectrum_shape(features.shape()), memory),
      planes(patch_shape(recipe, 1, jobs), memory),
      plane_spectra(spectrum_shape(planes.shape()), memory) {}

FftWorkspace::FftWorkspace(const Recipe& recipe, int most, Memory memory, const MakeFft& make_fft)
    : recipe_(recipe),
      memory_(memory),
      feature_fft_(prepare_fft(make_fft, patch_shape(recipe, recipe.channels(), most))),
      plane_fft_(prepare_fft(make_fft, patch_shape(recipe, 1, most))) {
  buffers_.emplace_back(recipe, 1, memory);
}

std::size_t FftWorkspace::bytes_per_job(const Recipe& recipe) {
  const std::size_t plane = recipe.grid.cells() + 2 * recipe.grid.bins();
  return sizeof(float) * recipe.hypotheses() *
         (scratch_floats(recipe) + (recipe.channels() + 1) * plane);
}

void FftWorkspace::reserve(int jobs) {
  if (jobs > capacity()) buffers_.emplace_back(recipe_, jobs, memory_);
}

void FftWorkspace::begin(Operation operation, Job* jobs, int count) {
  Buffers& buffers = buffers_.back();
  batch_ = {.operation = operation,
            .jobs = jobs,
            .progress = reinterpret_cast<Progress*>(floats_of(buffers.progress)),
            .scratch = floats_of(buffers.scratch),
            .scratch_floats = buffers.scratch.item_stride(),
            .features = floats_of(buffers.features),
            .spectra = floats_of(buffers.spectra),
            .planes = floats_of(buffers.planes),
            .plane_spectra = floats_of(buffers.plane_spectra),
            .count = count};
}

void FftWorkspace::begin(Phase phase) {
  batch_.phase = phase;
  // Locating compares a job's hypotheses, and leaves one.
  batch_.stride = phase <= Phase::locate ? recipe_.hypotheses() : 1;
  batch_.teams = phase < Phase::locate ? recipe_.hypotheses() : 1;
  const int items = batch_.count * batch_.stride;
  Buffers& buffers = buffers_.back();
  buffers.features.set_batch(items);
  buffers.spectra.set_batch(items);
  buffers.planes.set_batch(items);
  buffers.plane_spectra.set_batch(items);
}

void FftWorkspace::transform(Transform transform) {
  Buffers& buffers = buffers_.back();
  switch (transform) {
    case Transform::forward_features:
      return feature_fft_->forward(buffers.features, buffers.spectra);
    case Transform::inverse_features:
      return feature_fft_->inverse(buffers.spectra, buffers.features);
    case Transform::forward_plane:
      return plane_fft_->forward(buffers.planes, buffers.plane_spectra);
    case Transform::inverse_plane:
      return plane_fft_->inverse(buffers.plane_spectra, buffers.planes);
  }
}

}  // namespace kcf
