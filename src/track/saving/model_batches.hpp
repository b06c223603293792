#pragma once

#include <algorithm>
#include <vector>

#include "engine/engine.hpp"
#include "engine/model.hpp"

namespace kcf {

/// Moves a tracker's models out of its engine or into it, in order, with one wait for each batch.
class ModelBatches {
 public:
  /// It waits for the engine.
  explicit ModelBatches(Engine& engine)
      : engine_(&engine),
        floats_(model_floats(engine.recipe())),
        batch_(std::max<std::size_t>(kBatchFloats / floats_, 1)),
        room_(floats_) {
    engine.wait();
  }

  /// Returns its index.
  std::size_t add(float* model) {
    models_.push_back(model);
    return models_.size() - 1;
  }

  /// For one model's values. What is never written there stays zero.
  float* room() { return room_.data(); }

  /// Gives the room's values to the model that was added last.
  void write_last() {
    const ModelCopy copy{models_.back(), room()};
    engine_->write({&copy, 1});
    if (models_.size() % batch_ == 0) engine_->wait();
  }

  /// A model's values, until a later one is asked for.
  const float* read(std::size_t index) {
    if (index >= end_) read_batch(index);
    return &values_[(index - first_) * floats_];
  }

 private:
  /// 2 MB, which stay in the processor's cache.
  static constexpr std::size_t kBatchFloats = 1 << 19;

  void read_batch(std::size_t first) {
    first_ = first;
    end_ = std::min(first + batch_, models_.size());
    values_.resize((end_ - first_) * floats_);
    std::vector<ModelCopy> copies;
    for (std::size_t i = first_; i < end_; ++i)
      copies.push_back({models_[i], &values_[(i - first_) * floats_]});
    engine_->read(copies);
    engine_->wait();
  }

  Engine* engine_;
  std::size_t floats_;
  std::size_t batch_;
  std::vector<float*> models_;
  std::vector<float> room_;
  std::vector<float> values_;  ///< Of the models from `first_` up to `end_`.
  std::size_t first_ = 0;
  std::size_t end_ = 0;
};

}  // namespace kcf
