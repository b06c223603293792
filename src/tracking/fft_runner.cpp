#include "tracking/fft_runner.hpp"

#include <opencv2/core.hpp>
#include <utility>

#include "core/shape.hpp"
#include "core/text.hpp"

namespace kcf {
namespace {

int scratch_floats(const Recipe& recipe) {
  Carver block(nullptr);
  carve_scratch(recipe, block);
  return static_cast<int>(block.used());
}

Shape patch_shape(const Recipe& recipe, int channels, int targets) {
  return {recipe.grid.width, recipe.grid.height, channels, targets * recipe.hypotheses()};
}

std::unique_ptr<Fft> prepare_fft(const FftRunner::MakeFft& make_fft, const Shape& shape) {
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

/// A host copy of the first `items` of a matrix.
Matrix<float> download(Matrix<float>& matrix, int items) {
  matrix.set_batch(items);
  Matrix<float> copy(matrix.shape());
  copy.copy_from(matrix);
  return copy;
}

cv::Mat patch_image(Grid grid, Pixel* patch) {
  const cv::Mat pixels(grid.height * kCell, grid.width * kCell, CV_8UC4, patch);
  cv::Mat image(pixels.size(), CV_8UC3);
  cv::mixChannels(pixels, image, {0, 0, 1, 1, 2, 2});
  return image;
}

cv::Mat response_image(Grid grid, const float* response) {
  cv::Mat_<float> image(grid.height, grid.width);
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) image(y, x) = response[response_index(grid, x, y)];
  }
  return image;
}

}  // namespace

FftRunner::FftRunner(const Recipe& recipe, int capacity, Memory memory, const MakeFft& make_fft,
                     RunStage run_stage)
    : recipe_(recipe),
      capacity_(capacity),
      run_stage_(std::move(run_stage)),
      progress_({sizeof(Progress) / sizeof(float), 1, 1, capacity}, memory),
      scratch_({scratch_floats(recipe), 1, 1, capacity * recipe.hypotheses()}, memory),
      features_(patch_shape(recipe, recipe.channels(), capacity), memory),
      spectra_(spectrum_shape(features_.shape()), memory),
      planes_(patch_shape(recipe, 1, capacity), memory),
      plane_spectra_(spectrum_shape(planes_.shape()), memory),
      feature_fft_(prepare_fft(make_fft, features_.shape())),
      plane_fft_(prepare_fft(make_fft, planes_.shape())),
      batch_{.jobs = nullptr,
             .progress = reinterpret_cast<Progress*>(floats_of(progress_)),
             .scratch = floats_of(scratch_),
             .scratch_floats = scratch_.item_stride(),
             .features = floats_of(features_),
             .spectra = floats_of(spectra_),
             .planes = floats_of(planes_),
             .plane_spectra = floats_of(plane_spectra_),
             .targets = 0,
             .stride = 1,
             .teams = 1} {}

std::size_t FftRunner::bytes_per_target(const Recipe& recipe) {
  const std::size_t plane = recipe.grid.cells() + 2 * recipe.grid.bins();
  return sizeof(float) * recipe.hypotheses() *
         (scratch_floats(recipe) + (recipe.channels() + 1) * plane);
}

void FftRunner::use_patches(int stride, int teams) {
  batch_.stride = stride;
  batch_.teams = teams;
  const int items = batch_.targets * stride;
  features_.set_batch(items);
  spectra_.set_batch(items);
  planes_.set_batch(items);
  plane_spectra_.set_batch(items);
}

void FftRunner::step(Job* jobs, int count, bool first) {
  batch_.jobs = jobs;
  batch_.targets = count;
  kcf::step(recipe_, *this, first);
}

Inspection FftRunner::inspect(Job* job, const std::function<void()>& wait) {
  batch_.jobs = job;
  batch_.targets = 1;
  search(recipe_, *this);
  wait();
  const int patches = recipe_.hypotheses();
  Matrix<float> scratch = download(scratch_, patches);
  const Matrix<float> responses = download(planes_, patches);
  Inspection seen;
  for (int i = 0; i < patches; ++i) {
    Carver block(scratch.data() + i * scratch.item_stride());
    seen.patches.push_back(patch_image(recipe_.grid, carve_scratch(recipe_, block).patch));
    seen.responses.push_back(
        response_image(recipe_.grid, responses.data() + i * responses.item_stride()));
  }
  return seen;
}

}  // namespace kcf
