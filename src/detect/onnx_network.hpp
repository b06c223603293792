#pragma once

#include "kcf/detector.hpp"

namespace kcf::detect {

/// A model in ONNX Runtime. It throws as `Detector`'s constructor does.
std::unique_ptr<DetectorNetwork> load_onnx(const std::filesystem::path& model,
                                           const DetectorOptions& options);

}  // namespace kcf::detect
