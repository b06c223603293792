#pragma once

#include <filesystem>

#include "kcf/export.hpp"
#include "network/job.hpp"
#include "network/model.hpp"

// The seam to the network module, which links the ONNX reader and the CPU's runtime.

namespace kcf::network {

/// Runs a model on the CPU, for one thread at a time and without allocating.
class Runtime {
 public:
  virtual ~Runtime() = default;

  /// Where the caller puts a crop of any size: blue, green and red for each pixel, row by row.
  /// There is room for one float more.
  virtual float* crop() = 0;

  virtual void embed(float* features) = 0;
  virtual void search(const float* features, int search_grid, Output& output) = 0;
};

extern "C" {

KCF_API void kcf_network_read(const std::filesystem::path& folder, Model& model);

/// The caller owns the result.
KCF_API Runtime* kcf_network_make_runtime(const Model& model);
}

}  // namespace kcf::network
